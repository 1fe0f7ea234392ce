/* The tracer: settings, the text of values, and the three forms of output. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fnmatch.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "lookup.h"
#include "output.h"
#include "trace.h"

enum {
  RESULT_ROOM = 384, /* of a line, which the arguments cannot use */
  ENDING_ROOM = 64,  /* of a line, for the duration and the thread */
  MAX_BYTES = 32,    /* shown of a value that has no better form */
};

static enum format { LINES, SUMMARY, PERFETTO, FORMATS } format;
static const char *const format_names[FORMATS] = {"lines", "summary", "perfetto"};
static long string_limit = 64;
static pthread_mutex_t output_lock = PTHREAD_MUTEX_INITIALIZER;

/* ---- Staying out of the program's way ---- */

/* While this is set, calls pass straight through: the tracer may use the functions it traces. */
static __thread _Bool is_inside __attribute__((tls_model("initial-exec")));

struct outside {
  int error;
  _Bool was_inside;
};

static void go_outside(const struct outside *outside) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  errno = outside->error;
  is_inside = outside->was_inside;
}

/* Until the end of the block, nothing is traced. Then errno is put back. */
#define INSIDE_TRACER                                                               \
  struct outside outside __attribute__((cleanup(go_outside))) = {errno, is_inside}; \
  is_inside = 1;                                                                    \
  __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* Whether the page at `address` is mapped. The kernel fetches a signal set before it looks at what
   to do with it, so a call that can only fail tells by its error. */
static _Bool is_readable(const char *address) {
  unsigned long aligned = (unsigned long)address & ~7UL;
  return aligned && !(syscall(SYS_rt_sigprocmask, -1, aligned, NULL, 8) && errno == EFAULT);
}

static unsigned long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

#ifndef RHOC_LINK_TIME
void *rhoc_resolve(struct rhoc_function *function) {
  INSIDE_TRACER;
  void *real = rhoc_find(&function->real, function->symbol);
  if (real) return real;
  if (!*first_stderr.path) find_stderr();
  dprintf(complaints(), "rhoc trace: %s was called, but no loaded library defines it\n",
          function->symbol);
  /* The dynamic linker ends a program in the same way. */
  _exit(127);
}

#include "dlsym.h"
#endif

/* ---- Settings ---- */

static const char *setting(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

static void give_up(const char *subject, const char *cause) {
  dprintf(complaints(), "rhoc trace: %s: %s; nothing is traced\n", subject, cause);
  for (struct rhoc_function *function = rhoc_functions; function->name; function++) {
    __atomic_store_n(&function->is_filtered_out, 1, __ATOMIC_RELAXED);
  }
}

/* The last pattern that matches decides. If the first one excludes, the rest start out included. */
static _Bool passes(const char *filter, const char *name) {
  static const char separators[] = ", \t\r\n";
  filter += strspn(filter, separators);
  _Bool passes = *filter == '-' || !*filter;
  while (*filter) {
    char pattern[256];
    int length = strcspn(filter, separators), excludes = *filter == '-';
    snprintf(pattern, sizeof pattern, "%.*s", length - excludes, filter + excludes);
    if (fnmatch(pattern, name, 0) == 0) passes = !excludes;
    filter += length + strspn(filter + length, separators);
  }
  return passes;
}

static void start_child(void) {
  INSIDE_TRACER;
  output_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  if (format == PERFETTO && leads_to(output, &output_file)) {
    /* An inherited file shares its lock with the parent, and so would not keep the two apart. */
    syscall(SYS_close, output);
    output = -1;
    current_output();
  }
  for (struct rhoc_function *function = rhoc_functions; function->name; function++) {
    function->calls = function->nanoseconds = 0;
  }
}

static void read_settings(void) {
  find_stderr();
  const char *filter = setting("RHOC_TRACE_FILTER"), *name = setting("RHOC_TRACE_FORMAT");
  const char *limit = setting("RHOC_TRACE_STRINGS");
  while (name && format < FORMATS && strcasecmp(name, format_names[format]) != 0) format++;
  if (format == FORMATS) return give_up("RHOC_TRACE_FORMAT", "expected lines, summary or perfetto");
  char *rest = NULL;
  if (limit && ((string_limit = strtol(limit, &rest, 10)) < 0 || *rest)) {
    return give_up("RHOC_TRACE_STRINGS", "expected a number of bytes");
  }
  for (struct rhoc_function *function = rhoc_functions; filter && function->name; function++) {
    __atomic_store_n(&function->is_filtered_out, !passes(filter, function->name), __ATOMIC_RELAXED);
  }
  const char *path = setting("RHOC_TRACE_OUTPUT");
  if (!path && format == PERFETTO) path = "trace.json";
  if (format == PERFETTO) output_mode = O_RDWR;
  if (path && strcmp(path, "/dev/stderr") == 0 && format != PERFETTO) path = NULL;
  if (!open_output(path)) return give_up(path, strerror(errno));
  pthread_atfork(NULL, NULL, start_child);
}

static void configure(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  INSIDE_TRACER;
  pthread_once(&once, read_settings);
}

/* Runs before main() can change folder or close stderr. A traced call may come earlier still. */
__attribute__((constructor)) static void start_program(void) {
  INSIDE_TRACER;
  configure();
  bequeath_stderr();
}

/* ---- Values ---- */

/* Adds to the line. One that outgrows its room ends in dots. */
__attribute__((format(printf, 2, 3))) static void put(struct rhoc_call *call, const char *form, ...) {
  if (call->length >= call->room) return;
  INSIDE_TRACER;
  va_list values;
  va_start(values, form);
  call->length += vsnprintf(call->text + call->length, call->room - call->length, form, values);
  va_end(values);
  if (call->length >= call->room) {
    call->length = call->room;
    memcpy(call->text + call->length - 3, "...", 3);
  }
}

/* Only printable ASCII is let through, so the text is safe on a terminal and valid in JSON. */
static void put_escaped(struct rhoc_call *call, unsigned char byte, char quote) {
  if (byte == '\n') put(call, "\\n");
  else if (byte == '\t') put(call, "\\t");
  else if (byte == '\r') put(call, "\\r");
  else if (byte < ' ' || byte > '~') put(call, "\\x%02x", byte);
  else if (byte == quote || byte == '\\') put(call, "\\%c", byte);
  else if (call->length + 1 < call->room) call->text[call->length++] = byte;
  else put(call, "%c", byte);
}

void rhoc_text(struct rhoc_call *call, const char *label) { put(call, "%s", label); }

void rhoc_bool(struct rhoc_call *call, const char *label, _Bool value) {
  put(call, "%s%s", label, value ? "true" : "false");
}

void rhoc_char(struct rhoc_call *call, const char *label, char value) {
  put(call, "%s'", label);
  put_escaped(call, value, '\'');
  put(call, "'");
}

void rhoc_signed(struct rhoc_call *call, const char *label, long long value) {
  put(call, "%s%lld", label, value);
}

/* A number beyond 32 bits is more often a handle or an address than a count. */
void rhoc_unsigned(struct rhoc_call *call, const char *label, unsigned long long value) {
  put(call, value >> 32 ? "%s%#llx" : "%s%llu", label, value);
}

void rhoc_float(struct rhoc_call *call, const char *label, double value, int digits) {
  put(call, "%s%.*g", label, digits, value);
}

void rhoc_pointer(struct rhoc_call *call, const char *label, unsigned long address) {
  if (address) put(call, "%s%#lx", label, address);
  else put(call, "%sNULL", label);
}

void rhoc_bytes(struct rhoc_call *call, const char *label, const void *bytes, unsigned long size) {
  put(call, "%s<", label);
  for (unsigned long at = 0; at < size && at < MAX_BYTES; at++) {
    put(call, "%02x", ((const unsigned char *)bytes)[at]);
  }
  put(call, size > MAX_BYTES ? "...>" : ">");
}

void rhoc_enum(struct rhoc_call *call, const char *label, long long value,
               const struct rhoc_constant *constants) {
  while (constants->name && constants->value != value) constants++;
  if (constants->name) put(call, "%s%s", label, constants->name);
  else rhoc_signed(call, label, value);
}

void rhoc_string(struct rhoc_call *call, const char *label, const char *text, long long size) {
  if (call->length >= call->room) return;
  INSIDE_TRACER;
  if (!is_readable(text)) return rhoc_pointer(call, label, (unsigned long)text);
  put(call, "%s\"", label);
  for (long at = 0; at != size; at++) {
    _Bool runs_off = (unsigned long)(text + at) % 4096 == 0 && !is_readable(text + at);
    if (!runs_off && !text[at]) break;
    if (runs_off || at == string_limit || call->length >= call->room) return put(call, "\"...");
    put_escaped(call, text[at], '"');
  }
  put(call, "\"");
}

/* ---- What a call wrote ---- */

/* Marks a place that is kept. No other text has this byte, since put_escaped() lets none through. */
#define PLACE "\1"
#define ARROW " \xe2\x86\x92 "

void rhoc_keep_place(struct rhoc_call *call) { put(call, PLACE); }

/* The kernel makes the copy, so it does no harm if the memory is a device's, or if another thread
   unmaps it at this moment. The thread's ID still works when the process's first thread has ended. */
_Bool rhoc_fetch(struct rhoc_call *call, void *copy, const void *pointer, unsigned long size) {
  if (!pointer || call->length >= call->room) return 0;
  INSIDE_TRACER;
  struct iovec to = {copy, size}, from = {(void *)pointer, size};
  return syscall(SYS_process_vm_readv, syscall(SYS_gettid), &to, 1L, &from, 1L, 0L) == (long)size;
}

void rhoc_fill_place(struct rhoc_call *call, unsigned start) {
  INSIDE_TRACER;
  char output[256] = "", *place = memchr(call->text, *PLACE, start);
  int added = call->length - start, length = 0;
  /* What follows the outputs, the call's result, needs its room more. */
  if (added && call->length < sizeof call->text - RESULT_ROOM) {
    length = snprintf(output, sizeof output, ARROW "%.*s", added < 200 ? added : 200, call->text + start);
  }
  call->length = start;
  if (!place) return;
  memmove(place + length, place + 1, call->text + start - (place + 1));
  memcpy(place, output, length);
  call->length += length - 1;
}

/* ---- Output ---- */

static void write_line(struct rhoc_call *call) {
  call->room = sizeof call->text;
  put(call, " [%llu.%03llu us, thread %ld]\n", call->duration / 1000, call->duration % 1000,
      syscall(SYS_gettid));
  write_all(current_output(), call->text, call->length);
}

/* Each event overwrites the bracket that closes the file and brings a new one, so the file is
   whole JSON at all times, however the program ends and however many processes share it. */
static void append_event(int fd, char *event, size_t length) {
  static const char ending[] = "}\n]\n";
  char found[sizeof ending] = "";
  off_t size = lseek(fd, 0, SEEK_END), last = sizeof ending - 1;
  if (size == 0) {
    event[0] = '[';
  } else if (syscall(SYS_pread64, fd, found, last, size - last) == last &&
             strcmp(found, ending) == 0) {
    lseek(fd, size - last + 1, SEEK_SET);
  } else {
    return give_up("RHOC_TRACE_OUTPUT", "expected a new file, or an earlier Perfetto trace");
  }
  write_all(fd, event, length);
}

static void write_event(struct rhoc_call *call) {
  char event[2 * sizeof call->text + 512];
  size_t length = sprintf(event,
                          ",\n{\"name\":\"%.256s\",\"ph\":\"X\",\"ts\":%llu.%03llu,\"dur\":%llu.%03llu,"
                          "\"pid\":%d,\"tid\":%ld,\"args\":{\"call\":\"",
                          call->function->name, call->start / 1000, call->start % 1000,
                          call->duration / 1000, call->duration % 1000, getpid(), syscall(SYS_gettid));
  for (unsigned at = 0; at < call->length; at++) {
    if (call->text[at] == '"' || call->text[at] == '\\') event[length++] = '\\';
    event[length++] = call->text[at];
  }
  length += sprintf(event + length, "\"}}\n]\n");

  /* The mutex keeps out other threads, and the file lock other processes and other tracers. */
  pthread_mutex_lock(&output_lock);
  int fd = current_output();
  while (flock(fd, LOCK_EX) < 0 && errno == EINTR) continue;
  /* The wait for the lock may have been long. */
  if (leads_to(fd, &output_file)) {
    if (!call->function->is_filtered_out) append_event(fd, event, length);
    flock(fd, LOCK_UN);
  }
  pthread_mutex_unlock(&output_lock);
}

static int by_time(const void *left, const void *right) {
  const struct rhoc_function *a = left, *b = right;
  return (a->nanoseconds < b->nanoseconds) - (a->nanoseconds > b->nanoseconds);
}

__attribute__((destructor)) static void write_summary(void) {
  if (format != SUMMARY) return;
  INSIDE_TRACER;
  size_t count = 0;
  while (rhoc_functions[count].name) count++;
  /* A copy is sorted, since other threads may still be calling. */
  struct rhoc_function *rows = malloc(count * sizeof *rows);
  if (!rows) return;
  qsort(memcpy(rows, rhoc_functions, count * sizeof *rows), count, sizeof *rows, by_time);
  _Bool has_heading = 0;
  for (const struct rhoc_function *row = rows; row < rows + count; row++) {
    if (!row->calls) continue;
    int fd = current_output();
    if (!has_heading) dprintf(fd, "%12s %14s %12s  function\n", "calls", "total us", "mean ns");
    has_heading = 1;
    dprintf(fd, "%12llu %14llu %12llu  %s\n", row->calls, row->nanoseconds / 1000,
            row->nanoseconds / row->calls, row->name);
  }
  free(rows);
}

/* ---- The steps of a call ---- */

_Bool rhoc_begin(struct rhoc_call *call, struct rhoc_function *function) {
  if (is_inside) return 0;
  configure();
  if (__atomic_load_n(&function->is_filtered_out, __ATOMIC_RELAXED)) return 0;
  call->function = function;
  call->length = 0;
  /* With no room, no value is formatted. */
  call->room = format == SUMMARY ? 0 : sizeof call->text - RESULT_ROOM;
  put(call, "%s(", function->name);
  return 1;
}

void rhoc_start(struct rhoc_call *call) {
  INSIDE_TRACER;
  if (call->room) call->room = sizeof call->text - ENDING_ROOM;
  put(call, ")");
  call->start = now();
}

void rhoc_stop(struct rhoc_call *call) {
  INSIDE_TRACER;
  call->duration = now() - call->start;
}

void rhoc_end(struct rhoc_call *call) {
  INSIDE_TRACER;
  if (format == LINES) return write_line(call);
  if (format == PERFETTO) return write_event(call);
  __atomic_fetch_add(&call->function->calls, 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(&call->function->nanoseconds, call->duration, __ATOMIC_RELAXED);
}
