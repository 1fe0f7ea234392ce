/* Finds the definition that a wrapper stands in for. This is both C and C++. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

typedef void *rhoc_dlsym_t(void *handle, const char *symbol);

/* The C library's own dlsym(). That of a tracer would answer with a wrapper, but has no version. */
static inline void *rhoc_libc_dlsym(void *handle, const char *symbol) {
#if defined __x86_64__
  rhoc_dlsym_t *look_up = (rhoc_dlsym_t *)dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.2.5");
#elif defined __aarch64__
  rhoc_dlsym_t *look_up = (rhoc_dlsym_t *)dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.17");
#else
  rhoc_dlsym_t *look_up = dlsym;
#endif
  /* RTLD_NEXT starts after the caller's library, so this must not become a jump. */
  void *volatile found = look_up(handle, symbol);
  return found;
}

/* A search for the library that was loaded so many places after this one. */
struct rhoc_search {
  const char *own_path;
  int places;
  char path[PATH_MAX];
};

static inline int rhoc_visit(struct dl_phdr_info *library, size_t size, void *data) {
  struct rhoc_search *search = (struct rhoc_search *)data;
  (void)size;
  if (search->own_path) {
    if (strcmp(library->dlpi_name, search->own_path) == 0) search->own_path = NULL;
    return 0;
  }
  if (search->places-- > 0) return 0;
  return snprintf(search->path, sizeof search->path, "%s", library->dlpi_name) >= 0;
}

/* RTLD_NEXT does not see a library that was opened with RTLD_LOCAL, as Python opens all of them.
   Each library is opened outside dl_iterate_phdr, whose lock dlopen must not wait behind. */
static inline void *rhoc_find_local(const char *symbol) {
  Dl_info own, home;
  if (!dladdr((void *)rhoc_visit, &own)) return NULL;
  for (int places = 0;; places++) {
    struct rhoc_search search = {own.dli_fname, places, ""};
    if (!dl_iterate_phdr(rhoc_visit, &search)) return NULL;
    void *library = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) continue;
    void *found = rhoc_libc_dlsym(library, symbol);
    /* The handle stays open, so that the library cannot be unloaded from under the address. */
    if (found && dladdr(found, &home) && strcmp(home.dli_fname, search.path) == 0) return found;
    dlclose(library);
  }
}

/* Stores the address of the real `symbol` in `slot` and returns it, or returns NULL. */
static inline void *rhoc_find(void **slot, const char *symbol) {
  int saved_errno = errno;
  void *found = rhoc_libc_dlsym(RTLD_NEXT, symbol);
  if (found) {
    /* It is stored first, since what follows may call this very function. */
    __atomic_store_n(slot, found, __ATOMIC_RELEASE);
    Dl_info home, libc;
    if (dladdr(found, &home) && dladdr((void *)__errno_location, &libc) &&
        home.dli_fbase != libc.dli_fbase) {
      dlopen(home.dli_fname, RTLD_LAZY | RTLD_NOLOAD); /* Keeps it loaded. */
    }
  } else {
    found = rhoc_find_local(symbol);
    if (found) __atomic_store_n(slot, found, __ATOMIC_RELEASE);
    dlerror(); /* The failed attempts are not the program's. */
  }
  errno = saved_errno;
  return found;
}
