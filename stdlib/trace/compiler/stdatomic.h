#pragma once
#include <stddef.h>
typedef _Atomic _Bool atomic_bool;
typedef _Atomic int atomic_int;
typedef _Atomic unsigned int atomic_uint;
typedef _Atomic long atomic_long, atomic_intptr_t;
typedef _Atomic unsigned long atomic_ulong, atomic_uintptr_t, atomic_size_t;
typedef _Atomic long long atomic_llong;
typedef _Atomic unsigned long long atomic_ullong;
