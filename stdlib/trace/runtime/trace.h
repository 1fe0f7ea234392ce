/* What the wrappers need of the tracer. It includes nothing, so that the traced header is read
   exactly as it would be on its own. */

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wignored-qualifiers"

struct rhoc_function {
  const char *name;
  const char *symbol;
  void *real;
  _Bool is_filtered_out;
  unsigned long long calls, nanoseconds;
};

/* One call, and its line so far. */
struct rhoc_call {
  struct rhoc_function *function;
  unsigned long long start, duration;
  unsigned length, room;
  char text[2048];
};

/* A list of these ends in one with no name. */
struct rhoc_constant {
  long long value;
  const char *name;
};

#pragma GCC visibility push(hidden)

/* Ends in a function with no name. */
extern struct rhoc_function rhoc_functions[];

void *rhoc_resolve(struct rhoc_function *function);

/* The steps of a call: begin, the arguments, start, the real function, stop, the result, end. */
_Bool rhoc_begin(struct rhoc_call *call, struct rhoc_function *function);
void rhoc_start(struct rhoc_call *call);
void rhoc_stop(struct rhoc_call *call);
void rhoc_end(struct rhoc_call *call);

/* Each of these adds `label` and then a value to the line. */
void rhoc_text(struct rhoc_call *call, const char *label);
void rhoc_bool(struct rhoc_call *call, const char *label, _Bool value);
void rhoc_char(struct rhoc_call *call, const char *label, char value);
void rhoc_signed(struct rhoc_call *call, const char *label, long long value);
void rhoc_unsigned(struct rhoc_call *call, const char *label, unsigned long long value);
void rhoc_float(struct rhoc_call *call, const char *label, double value, int digits);
void rhoc_pointer(struct rhoc_call *call, const char *label, unsigned long address);
void rhoc_bytes(struct rhoc_call *call, const char *label, const void *bytes, unsigned long size);
void rhoc_enum(struct rhoc_call *call, const char *label, long long value,
               const struct rhoc_constant *constants);
/* The string ends at a NUL, or after `size` bytes if that is not negative. */
void rhoc_string(struct rhoc_call *call, const char *label, const char *text, long long size);

/* Leaves a place in the line for what a pointer will point to after the call. */
void rhoc_keep_place(struct rhoc_call *call);
/* Copies what `pointer` points to, if that can be read. */
_Bool rhoc_fetch(struct rhoc_call *call, void *copy, const void *pointer, unsigned long size);
/* Moves the text that was added from `start` on to the first place that is still empty. */
void rhoc_fill_place(struct rhoc_call *call, unsigned start);

#pragma GCC visibility pop

#define RHOC_POINTER(call, label, value) rhoc_pointer(call, label, (unsigned long)value)
#define RHOC_BYTES(call, label, value) rhoc_bytes(call, label, (const void *)&value, sizeof value)
#define RHOC_ELLIPSIS(call, label, value) rhoc_text(call, label "...")

/* The last argument is a statement that shows `rhoc_output`, a copy of what `pointer` points to. */
#define RHOC_OUTPUT(call, pointer, type, ...)                                       \
  {                                                                                 \
    type rhoc_output;                                                               \
    unsigned rhoc_start_of_output = rhoc_length(call);                              \
    if (rhoc_fetch(call, &rhoc_output, pointer, sizeof rhoc_output)) { __VA_ARGS__ } \
    rhoc_fill_place(call, rhoc_start_of_output);                                    \
  }

/* The traced header may have a macro with the name of any field, so macros here use none. */
static inline unsigned rhoc_length(const struct rhoc_call *call) { return call->length; }

static inline void *rhoc_address(struct rhoc_function *function) {
  void *real = __atomic_load_n(&function->real, __ATOMIC_ACQUIRE);
  return __builtin_expect(real != 0, 1) ? real : rhoc_resolve(function);
}

static inline _Bool rhoc_enter(struct rhoc_call *call, struct rhoc_function *function) {
  return !__atomic_load_n(&function->is_filtered_out, __ATOMIC_RELAXED) &&
         rhoc_begin(call, function);
}

#ifdef RHOC_LINK_TIME
#define RHOC_DECLARE(name, symbol, ...)                         \
  __VA_ARGS__ __asm__("__wrap_" symbol) __attribute__((visibility("hidden"))); \
  extern __typeof__(rhoc_wrap_##name) rhoc_real_##name __asm__("__real_" symbol);
#define RHOC_REAL(name) rhoc_real_##name
#else
#define RHOC_DECLARE(name, symbol, ...) \
  __VA_ARGS__ __asm__(symbol) __attribute__((visibility("default")));
#define RHOC_REAL(name) \
  ((__typeof__(rhoc_wrap_##name) *)rhoc_address(&rhoc_functions[rhoc_id_##name]))
#endif

/* Opens the definition of a wrapper. In C it has a name of its own, so that the header's
   attributes and inline bodies do not apply to it. Only the linker knows it as `symbol`. */
#define RHOC_WRAPPER(name, symbol, ...)                                                      \
  RHOC_DECLARE(name, symbol, __VA_ARGS__)                                                    \
  _Static_assert(__builtin_types_compatible_p(__typeof__(name), __typeof__(rhoc_wrap_##name)), \
                 "the header gives " #name " another type: run rhoc wrap again");            \
  __VA_ARGS__

#define RHOC_ENTER(call, name) rhoc_enter(call, &rhoc_functions[rhoc_id_##name])

/* A function declared as `f()` may take anything, so every argument register is passed on. */
#define RHOC_EIGHT(prefix) prefix##0, prefix##1, prefix##2, prefix##3, prefix##4, prefix##5, prefix##6, prefix##7
#define RHOC_ANY_PARAMETERS RHOC_EIGHT(long rhoc_word), RHOC_EIGHT(double rhoc_number)
#define RHOC_ANY_ARGUMENTS RHOC_EIGHT(rhoc_word), RHOC_EIGHT(rhoc_number)
