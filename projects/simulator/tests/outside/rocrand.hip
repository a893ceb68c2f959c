// Writes what the prebuilt librocrand generates to standard output. It has no kernel of its own.
//
//   rocrand GENERATOR SEED OFFSET DIMENSIONS [DISTRIBUTION COUNT]...
#include <rocrand/rocrand.h>

#include <map>

#include "program.hpp"

namespace {

// The tests know these too.
constexpr float mean = 0.25;
constexpr float deviation = 0.5;
constexpr double lambda = 20;

void check(rocrand_status status) {
  if (status != ROCRAND_STATUS_SUCCESS) fail("rocRAND's status is " + std::to_string(status));
}

template <class T, class... Parameters, class... Arguments>
void write(rocrand_status (*generate)(rocrand_generator, T*, std::size_t, Parameters...),
           rocrand_generator generator, std::size_t count, Arguments... arguments) {
  const Buffer<T> out(count);
  check(generate(generator, out.data(), count, Parameters(arguments)...));
  std::fwrite(out.read().data(), sizeof(T), count, stdout);
}

void write(const std::string& name, rocrand_generator g, std::size_t count) {
  if (name == "u8") return write(rocrand_generate_char, g, count);
  if (name == "u16") return write(rocrand_generate_short, g, count);
  if (name == "u32") return write(rocrand_generate, g, count);
  if (name == "uniform16") return write(rocrand_generate_uniform_half, g, count);
  if (name == "uniform32") return write(rocrand_generate_uniform, g, count);
  if (name == "uniform64") return write(rocrand_generate_uniform_double, g, count);
  if (name == "normal16") return write(rocrand_generate_normal_half, g, count, mean, deviation);
  if (name == "normal32") return write(rocrand_generate_normal, g, count, mean, deviation);
  if (name == "normal64") return write(rocrand_generate_normal_double, g, count, mean, deviation);
  if (name == "log_normal16")
    return write(rocrand_generate_log_normal_half, g, count, mean, deviation);
  if (name == "log_normal32") return write(rocrand_generate_log_normal, g, count, mean, deviation);
  if (name == "log_normal64")
    return write(rocrand_generate_log_normal_double, g, count, mean, deviation);
  if (name == "poisson") return write(rocrand_generate_poisson, g, count, lambda);
  fail("there is no distribution " + name);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, rocrand_rng_type> types = {
      {"philox", ROCRAND_RNG_PSEUDO_PHILOX4_32_10}, {"mrg32k3a", ROCRAND_RNG_PSEUDO_MRG32K3A},
      {"xorwow", ROCRAND_RNG_PSEUDO_XORWOW},        {"mtgp32", ROCRAND_RNG_PSEUDO_MTGP32},
      {"sobol32", ROCRAND_RNG_QUASI_SOBOL32},       {"sobol64", ROCRAND_RNG_QUASI_SOBOL64}};
  const std::vector<std::string> words(argv + 1, argv + argc);
  const rocrand_rng_type type = types.at(words.at(0));
  rocrand_generator generator = nullptr;
  check(rocrand_create_generator(&generator, type));
  if (type < ROCRAND_RNG_QUASI_DEFAULT) {
    check(rocrand_set_seed(generator, std::stoull(words.at(1))));
  } else {
    check(rocrand_set_quasi_random_generator_dimensions(generator, std::stoul(words.at(3))));
  }
  if (words.at(2) != "0") check(rocrand_set_offset(generator, std::stoull(words[2])));
  for (std::size_t i = 4; i < words.size(); i += 2)
    write(words[i], generator, std::stoull(words.at(i + 1)));
  check(rocrand_destroy_generator(generator));
}
