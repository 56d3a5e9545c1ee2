import type { Provider } from "./view";

/** gcc gives a closure no name, and its members those of the captures with `__` before them. */
export const closures: Provider[] = [
  {
    template: /^(\{\.\.\.\}|<lambda.*)?$/,
    async view(value, reader) {
      const fields = reader.fields(value);
      if (fields.length === 0 || !fields.every(({ name }) => name.startsWith("__"))) return undefined;
      const shown = fields.map(async (field) => ({
        name: field.name.slice(2),
        value: await field.read(),
        suffix: `.${field.name}`,
      }));
      return { fields: await Promise.all(shown) };
    },
  },
];
