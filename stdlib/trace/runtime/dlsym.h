/* Traces the functions that a program fetches from a library's own handle, as Python's ctypes does.

   What dlsym() finds for RTLD_NEXT and RTLD_DEFAULT depends on the address that it will return to.
   So ours only chooses a function and jumps to it, which C cannot promise to do. */
#if defined __x86_64__ || defined __aarch64__

/* The dlsym() that the program would have without this tracer. It may be another tracer's. */
static rhoc_dlsym_t *next_dlsym(void) {
  static void *known;
  void *next = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (!next) __atomic_store_n(&known, next = rhoc_libc_dlsym(RTLD_NEXT, "dlsym"), __ATOMIC_RELAXED);
  return (rhoc_dlsym_t *)next;
}

static struct rhoc_function *traced_function(const char *symbol) {
  INSIDE_TRACER;
  for (struct rhoc_function *function = rhoc_functions; function->name; function++) {
    if (strcmp(function->symbol, symbol) != 0) continue;
    return __atomic_load_n(&function->is_filtered_out, __ATOMIC_RELAXED) ? NULL : function;
  }
  return NULL;
}

/* The wrapper for `symbol`, but only if it calls `wanted`: two libraries can define one name. */
static void *wrapper_around(void *wanted, const char *symbol) {
  INSIDE_TRACER;
  struct rhoc_function *function = traced_function(symbol);
  if (!function) return NULL;
  void *real = __atomic_load_n(&function->real, __ATOMIC_ACQUIRE);
  if ((real ? real : rhoc_find(&function->real, symbol)) != wanted) return NULL;
  Dl_info own;
  void *tracer = dladdr((void *)wrapper_around, &own) ? dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  return tracer ? rhoc_libc_dlsym(tracer, symbol) : NULL;
}

static void *fetch_wrapper(void *handle, const char *symbol) {
  void *found = next_dlsym()(handle, symbol);
  void *wrapper = found ? wrapper_around(found, symbol) : NULL;
  return wrapper ? wrapper : found;
}

__attribute__((used, visibility("hidden"))) rhoc_dlsym_t *rhoc_choose_dlsym(void *handle, const char *symbol) {
  _Bool is_library = handle != RTLD_NEXT && handle != RTLD_DEFAULT;
  return is_library && traced_function(symbol) ? fetch_wrapper : next_dlsym();
}

__asm__(".pushsection .text\n"
        ".globl dlsym\n"
        ".type dlsym, %function\n"
        ".p2align 4\n"
        "dlsym:\n"
        "  .cfi_startproc\n"
#ifdef __x86_64__
        "  endbr64\n"
        "  sub $24, %rsp\n"
        "  .cfi_adjust_cfa_offset 24\n"
        "  mov %rdi, (%rsp)\n"
        "  mov %rsi, 8(%rsp)\n"
        "  call rhoc_choose_dlsym\n"
        "  mov (%rsp), %rdi\n"
        "  mov 8(%rsp), %rsi\n"
        "  add $24, %rsp\n"
        "  .cfi_adjust_cfa_offset -24\n"
        "  jmp *%rax\n"
#else
        "  hint 34\n" /* bti c */
        "  stp x29, x30, [sp, -32]!\n"
        "  .cfi_adjust_cfa_offset 32\n"
        "  .cfi_offset x30, -24\n"
        "  stp x0, x1, [sp, 16]\n"
        "  bl rhoc_choose_dlsym\n"
        "  mov x16, x0\n"
        "  ldp x0, x1, [sp, 16]\n"
        "  ldp x29, x30, [sp], 32\n"
        "  .cfi_adjust_cfa_offset -32\n"
        "  .cfi_restore x30\n"
        "  br x16\n"
#endif
        "  .cfi_endproc\n"
        ".size dlsym, . - dlsym\n"
        ".popsection");
#endif
