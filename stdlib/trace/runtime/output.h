/* Where the trace goes. A program may close any descriptor, and get its number again for a file of
   its own. So the tracer remembers the file, and checks its descriptor before each write.

   Descriptors are handled with bare system calls. Another preloaded library may replace fcntl() or
   open(), and may not have been initialised yet when the tracer starts. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { HIGH_FD = 900 }; /* beyond the numbers that most programs use */

/* Tells a program that a traced one starts where the first one's standard error led. */
#define INHERITED "RHOC_TRACE_STDERR"

struct file {
  /* The device, the inode, and the time of birth, since a new file can get a deleted one's inode. */
  char identity[80];
  char path[PATH_MAX];
};

static struct file output_file, first_stderr;
static int output = -1, output_mode = O_WRONLY | O_APPEND;

static void identify(int fd, char identity[static 80]) {
  struct statx found;
  *identity = 0;
  if (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO | STATX_BTIME, &found) < 0) return;
  if (!(found.stx_mask & STATX_BTIME)) found.stx_btime = (struct statx_timestamp){0};
  sprintf(identity, "%x:%x:%llx:%llx.%x", found.stx_dev_major, found.stx_dev_minor,
          (unsigned long long)found.stx_ino, (unsigned long long)found.stx_btime.tv_sec,
          found.stx_btime.tv_nsec);
}

static _Bool leads_to(int fd, const struct file *file) {
  char identity[sizeof file->identity];
  if (fd < 0) return 0;
  identify(fd, identity);
  return *identity && strcmp(identity, file->identity) == 0;
}

/* A pipe has no path, but can be opened through /proc for as long as this process holds it. */
static void remember(int fd, struct file *file) {
  char link[64];
  identify(fd, file->identity);
  sprintf(link, "/proc/%d/fd/%d", getpid(), fd);
  if (!realpath(link, file->path)) strcpy(file->path, link);
}

static int high_copy(int fd) {
  int copy = syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, HIGH_FD);
  return copy >= 0 ? copy : syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

/* A new file is its owner's alone, since a trace shows the program's strings. */
static int open_high(const char *path, int flags) {
  int low = syscall(SYS_openat, AT_FDCWD, path, output_mode | flags | O_CLOEXEC | O_NOCTTY, 0600);
  if (low < 0) return -1;
  syscall(SYS_fcntl, low, F_SETFL, output_mode);
  int high = high_copy(low);
  syscall(SYS_close, low);
  return high;
}

/* A descriptor for the trace, or -1 if its file is out of reach. One that has been lost is never
   closed: its number is the program's now. */
static int current_output(void) {
  int old = __atomic_load_n(&output, __ATOMIC_RELAXED);
  if (leads_to(old, &output_file)) return old;
  _Bool is_stderr = output_mode != O_RDWR && leads_to(STDERR_FILENO, &output_file);
  int fresh = is_stderr ? high_copy(STDERR_FILENO) : open_high(output_file.path, O_NONBLOCK);
  if (fresh < 0) return -1;
  _Bool is_right = leads_to(fresh, &output_file);
  if (is_right && __atomic_compare_exchange_n(&output, &old, fresh, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    return fresh;
  }
  syscall(SYS_close, fresh);
  return is_right ? current_output() : -1;
}

/* Learns where standard error led when the first traced program started. */
static void find_stderr(void) {
  const char *inherited = secure_getenv(INHERITED), *gap = inherited ? strchr(inherited, ' ') : NULL;
  if (!gap) return remember(STDERR_FILENO, &first_stderr);
  snprintf(first_stderr.identity, sizeof first_stderr.identity, "%.*s", (int)(gap - inherited), inherited);
  snprintf(first_stderr.path, sizeof first_stderr.path, "%s", gap + 1);
}

/* Not with setenv(), which a shell replaces by one that cannot be called before its main(). */
static void bequeath_stderr(void) {
  static char entry[sizeof INHERITED + sizeof first_stderr + 2];
  if (secure_getenv(INHERITED) || !environ) return;
  size_t count = 0;
  while (environ[count]) count++;
  char **longer = calloc(count + 2, sizeof *longer);
  if (!longer) return;
  sprintf(entry, INHERITED "=%s %s", first_stderr.identity, first_stderr.path);
  longer[count] = entry;
  environ = memcpy(longer, environ, count * sizeof *longer);
}

/* Sends the trace to the file at `path`, or else to standard error. */
static _Bool open_output(const char *path) {
  if (!path) {
    output_file = first_stderr;
    current_output();
    return 1;
  }
  output = open_high(path, O_CREAT);
  if (output >= 0) remember(output, &output_file);
  return output >= 0;
}

/* Unlike write(), the bare system call is no point at which a thread can be cancelled. */
static void write_all(int fd, const char *text, size_t length) {
  while (length > 0) {
    long written = syscall(SYS_write, fd, text, length);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return;
    text += written;
    length -= written;
  }
}

/* Standard error for the tracer's own complaints, or -1 if it has become another file. */
static int complaints(void) { return leads_to(STDERR_FILENO, &first_stderr) ? STDERR_FILENO : -1; }
