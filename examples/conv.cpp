// Runs one convolution layer forward, and then both of its gradients, on the current GPU.
//
// A convolution is linear in x and in w, so whatever dy is, the three results must agree on one
// number: y . dy = x . dx = w . dw.
#include <andesite/andesite.hpp>

#include <exception>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

namespace {

using andesite::ConvDirection;

// One problem serves every direction.
andesite::ConvProblem layer() {
  andesite::ConvAxis axis;
  axis.input = 9;
  axis.filter = 3;
  axis.stride = 2;
  axis.padding_before = axis.padding_after = 1;

  andesite::ConvProblem problem;
  problem.dimensions = 2;
  problem.axes = {axis, axis};
  problem.batch = 2;
  problem.in_channels = 16;
  problem.out_channels = 24;
  problem.groups = 2;
  problem.x = andesite::channels_last(andesite::DataType::f32, problem.x_shape());
  problem.w = andesite::channels_last(andesite::DataType::f32, problem.w_shape());
  problem.y = andesite::channels_last(andesite::DataType::f32, problem.y_shape());
  return problem;
}

// Sums of small integers are exact, so the check needs no tolerance.
struct Input {
  Input(const andesite::ConvShape& shape, unsigned seed)
      : host(shape.elements()),
        device(andesite::Buffer::allocate(host.size() * sizeof(float)).value()) {
    std::mt19937 random(seed);
    std::uniform_int_distribution<int> integer(-8, 8);
    for (float& value : host) value = static_cast<float>(integer(random));
    andesite::copy_to_device(device.data(), host.data(), device.size()).throw_if_failed();
  }

  [[nodiscard]] const void* data() const { return device.data(); }

  std::vector<float> host;
  andesite::Buffer device;
};

std::vector<float> compute(ConvDirection direction, andesite::ConvOperands operands,
                           const andesite::ConvShape& result_shape) {
  andesite::ConvProblem problem = layer();
  problem.direction = direction;
  const auto plan = andesite::ConvPlan::create(problem).value();
  const auto workspace = andesite::Buffer::allocate(plan.workspace_size()).value();
  std::cout << "kernel: " << plan.kernel_name() << '\n';

  std::vector<float> host(result_shape.elements());
  const auto result = andesite::Buffer::allocate(host.size() * sizeof(float)).value();
  operands.result = result.data();
  plan.launch(operands, workspace.as_workspace()).throw_if_failed();
  andesite::copy_to_host(host.data(), result.data(), result.size()).throw_if_failed();
  return host;
}

double dot(const std::vector<float>& a, const std::vector<float>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

int main() try {
  const andesite::ConvProblem problem = layer();
  const Input x(problem.x_shape(), 1);
  const Input w(problem.w_shape(), 2);
  const Input dy(problem.y_shape(), 3);

  // The operands are x, w and y, without the one that is computed.
  const auto y = compute(ConvDirection::forward, {x.data(), w.data(), nullptr}, problem.y_shape());
  const auto dx =
      compute(ConvDirection::backward_data, {nullptr, w.data(), dy.data()}, problem.x_shape());
  const auto dw =
      compute(ConvDirection::backward_weight, {x.data(), nullptr, dy.data()}, problem.w_shape());

  const double product = dot(y, dy.host);
  const bool agree = product != 0 && dot(x.host, dx) == product && dot(w.host, dw) == product;
  std::cout << (agree ? "the three directions agree\n" : "the three directions differ\n");
  return agree ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "conv: " << error.what() << '\n';
  return 1;
}
