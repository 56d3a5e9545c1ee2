// Prints what libtorch says of each tensor, for the debugger to be compared with.
#include <ATen/core/Tensor.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/complex.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/_efficientzerotensor.h>
#include <ATen/ops/_neg_view.h>
#include <ATen/ops/scalar_tensor.h>
#include <c10/core/InferenceMode.h>
#include <cstdio>
#include <vector>

static void tell(const char *name, const at::Tensor &tensor) {
  printf("%s:", name);
  at::Tensor flat = tensor.to(at::kDouble).contiguous();
  for (int64_t at = 0; at < flat.numel(); at++) printf(" %.17g", flat.data_ptr<double>()[at]);
  puts("");
}

#define TENSOR(name, value) at::Tensor name = value; tell(#name, name)

float first(const at::Tensor &argument) {
  return argument.data_ptr<float>()[0];  // @callee
}

int main() {
  TENSOR(x, at::arange(0.5, 6.0).reshape({2, 3}));
  TENSOR(turned, x.t());
  TENSOR(part, at::arange(60, at::kLong).reshape({3, 4, 5}).slice(0, 1).slice(2, 1, 5, 2));
  TENSOR(spread, x[1].expand({2, 3}));
  TENSOR(deep, at::arange(128, at::kInt).reshape({2, 2, 2, 2, 2, 2, 2}).transpose(0, 6));
  TENSOR(lone, at::scalar_tensor(2.5, at::kDouble));
  TENSOR(none, at::empty({0, 3}));
  TENSOR(halves, x.to(at::kHalf));
  TENSOR(brains, x.to(at::kBFloat16));
  TENSOR(eights, x.to(at::kFloat8_e4m3fn));
  TENSOR(shorts, x.mul(-3).to(at::kShort));
  TENSOR(bytes, x.mul(40).to(at::kByte));
  TENSOR(chars, x.mul(-3).to(at::kChar));
  TENSOR(mask, x.gt(2));
  at::Tensor undefined, shapeOnly = x.to(at::kMeta), sparse = x.to_sparse(), pairs = at::complex(x, x);
  at::Tensor negated = at::_neg_view(x), zeros = at::_efficientzerotensor({2});
  std::vector<at::Tensor> list{x, turned};
  auto rows = turned.accessor<float, 2>();
  auto packed = part.packed_accessor32<int64_t, 3>();
  at::Half h = 2.5f;
  c10::InferenceMode inference;
  at::Tensor inferred = at::arange(0.5, 2.0), negatedInferred = at::_neg_view(inferred);
  fflush(stdout);
  return first(x) + rows[0][0] + packed[0][0][0] + h != 24.5f;  // @look
}
