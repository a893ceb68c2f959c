// One code object for each target costs less to compile than one for each subject.
#include "execution.hip"
#include "faults.hip"
#include "lanes.hip"
#include "memory.hip"
#include "operations.hip"
#if defined(__OPTIMIZE__) && !defined(OTHER_WAVE_SIZE)
#include "matrix.hip"
#endif
