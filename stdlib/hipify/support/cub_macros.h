// CUB's small macros, which hipCUB lacks or spells in another way.
#ifndef HIP_SUPPORT_CUB_MACROS_H
#define HIP_SUPPORT_CUB_MACROS_H

#include <stdlib.h>

// As in CUB, this is a whole statement, which needs no semicolon.
#define CubDebugExit(error) if (HipcubDebug(error) != hipSuccess) { exit(1); }

#define CUB_MAX(a, b) ((a) < (b) ? (b) : (a))
#define CUB_MIN(a, b) ((a) > (b) ? (b) : (a))
#define CUB_QUOTIENT_FLOOR(value, step) ((value) / (step))
#define CUB_QUOTIENT_CEILING(value, step) (((value) + (step) - 1) / (step))
#define CUB_ROUND_DOWN_NEAREST(value, step) (CUB_QUOTIENT_FLOOR(value, step) * (step))
#define CUB_ROUND_UP_NEAREST(value, step) (CUB_QUOTIENT_CEILING(value, step) * (step))

#endif
