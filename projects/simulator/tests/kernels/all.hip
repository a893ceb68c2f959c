// One code object for each target costs less to compile than one for each subject.
#include "execution.hip"
#include "faults.hip"
#include "lanes.hip"
#include "memory.hip"
#include "operations.hip"
#ifdef __OPTIMIZE__
#include "matrix_forms.hip"
#include "transfers.hip"
#ifndef OTHER_WAVE_SIZE
#include "matrix.hip"
#endif
#endif
