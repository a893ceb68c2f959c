// What the programs share. Each runs the case that its argument names, or lists them all.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define OK(...) EXPECT((__VA_ARGS__) == 0)
#define CASE(function) \
  Case { #function, function }

struct Case {
  const char* name;
  void (*run)();
};

inline void expect(bool holds, const char* text, int line) {
  if (holds) return;
  std::fprintf(stderr, "line %d: this is false: %s\n", line, text);
  std::exit(1);
}

inline int run_case(int argc, char** argv, std::initializer_list<Case> cases) {
  for (const Case& one : cases) {
    if (argc == 1) {
      std::puts(one.name);
    } else if (std::strcmp(argv[1], one.name) == 0) {
      one.run();
      return 0;
    }
  }
  return argc == 1 ? 0 : 2;
}

/// The same calls of `printf` for a kernel and for the host, whose C library is the reference.
#define PRINT_EVERY_CONVERSION(number)                                                             \
  printf("plain 100%%\n");                                                                         \
  printf("%d %i %u %x %#X %o|%+05d|%-6d|\n", -(number), number, -1U, 255, 255, 8, number, 42);     \
  printf("%hhd %hhu %hd %ld %llu %zx\n", 200, 300, 70000, -(1L << 40), -1ULL, sizeof(double));     \
  printf("%f %.2e %g %10.3f %a\n", 1.5F * (number), 12345.678, 1e-5, -2.0 / 3, 0.5);               \
  printf("%c%c|%s|%8s|%.3s|%s|%s|\n", 'o', 'k', "", "right", "cut off", "1234567", "12345678");    \
  printf("%*d|%-*d|%.*f|%.*f|%p\n", 4, 1, 4, 2, 1, 3.25, -1, 3.25, reinterpret_cast<void*>(16));   \
  printf("%s %d %d %d %d %d %d %d %d %d\n",                                                        \
         "a string that is longer than the 56 bytes of one packet's slot", 1, 2, 3, 4, 5, 6, 7, 8, \
         printf("counted "))
