// One code object for each target costs less to compile than one for each subject.
#include "execution.hpp"
#include "faults.hpp"
#include "lanes.hpp"
#include "memory.hpp"
#include "operations.hpp"
#if defined(__OPTIMIZE__) && !defined(OTHER_WAVE_SIZE)
#include "matrix.hpp"
#endif
