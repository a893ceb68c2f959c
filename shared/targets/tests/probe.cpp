// Puts the C++ parser on a pipe, so that one test suite questions both parsers.
// A question is a line of tab-separated fields, and so is its answer:
//
//   target TEXT              -> ok ID SLUG, or error MESSAGE
//   device TEXT              -> the same
//   match DEVICE CANDIDATE*  -> ok BEST RUNNABLE*, where BEST is empty if none runs
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "andesite/targets/error.hpp"
#include "andesite/targets/target_id.hpp"

namespace {

using namespace andesite::detail;

std::string match(const TargetId& device, std::istream& fields) {
  std::vector<TargetId> candidates;
  for (std::string text; std::getline(fields, text, '\t');) {
    candidates.push_back(parse_target_id(text));
  }
  const auto best = best_match(candidates, device);
  std::string reply = best ? to_string(candidates[*best]) : "";
  for (const TargetId& code : candidates) {
    if (runs_on(code, device)) reply.append("\t").append(to_string(code));
  }
  return reply;
}

std::string answer(const std::string& question) {
  std::istringstream fields(question);
  std::string verb;
  std::string text;
  std::getline(fields, verb, '\t');
  std::getline(fields, text, '\t');
  const TargetId target = verb == "target" ? parse_target_id(text) : parse_device_name(text);
  return verb == "match" ? match(target, fields) : to_string(target) + "\t" + slug(target);
}

}  // namespace

int main() {
  for (std::string question; std::getline(std::cin, question);) {
    try {
      const std::string reply = answer(question);
      std::cout << "ok\t" << reply << '\n';
    } catch (const Error& error) {
      std::cout << "error\t" << error.what() << '\n';
    }
    std::cout.flush();
  }
}
