// Kernels in which one thread accesses `memory + offset`, and the others the start of `spare`.
// The tests find a line by the comment at its end.
#define KERNEL extern "C" __attribute__((global)) void
#define FUNCTION static __attribute__((device))

using Chunk = unsigned __attribute__((ext_vector_type(4)));

struct Arguments {
  char* memory;
  char* spare;
  long offset;
  unsigned long bytes;
};

FUNCTION char* place(const Arguments& arguments) {
  const bool chosen = __builtin_amdgcn_workitem_id_x() == 70;
  return chosen ? arguments.memory + arguments.offset : arguments.spare;
}

template <class T>
FUNCTION void load(const Arguments& arguments) {
  const T value = *reinterpret_cast<volatile T*>(place(arguments));  // load
  *reinterpret_cast<T*>(arguments.spare + 16) = value;
}

template <class T>
FUNCTION void store(const Arguments& arguments) {
  *reinterpret_cast<T*>(place(arguments)) = T{};  // store
}

#define ACCESSES(bytes, T)                                        \
  KERNEL load##bytes(Arguments arguments) { load<T>(arguments); } \
  KERNEL store##bytes(Arguments arguments) { store<T>(arguments); }

ACCESSES(1, char)
ACCESSES(2, short)
ACCESSES(4, int)
ACCESSES(8, long)
ACCESSES(16, Chunk)

KERNEL atomic(Arguments arguments) {
  __atomic_fetch_add(reinterpret_cast<int*>(place(arguments)), 1, __ATOMIC_RELAXED);  // atomic
}

KERNEL fill(Arguments arguments) {
  __builtin_memset(place(arguments), 7, arguments.bytes);  // fill
}

KERNEL copy(Arguments arguments) {
  __builtin_memcpy(arguments.spare + 128, place(arguments), arguments.bytes);  // copy
}

// Moves the start of `memory` by `offset`, in one thread.
KERNEL shift(Arguments arguments) {
  if (__builtin_amdgcn_workitem_id_x() != 0) return;
  __builtin_memmove(arguments.memory + 8 + arguments.offset, arguments.memory + 8, arguments.bytes);
}

KERNEL __attribute__((no_sanitize("address"))) unchecked(Arguments arguments) {
  arguments.memory[arguments.offset] = 0;
}
