#pragma once
/* As a typedef it prints as `bool`, which C++ reads too. */
typedef _Bool bool;
#define bool bool
#define true 1
#define false 0
#define __bool_true_false_are_defined 1
