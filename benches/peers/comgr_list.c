// The peer of `rhoc kernels`: each kernel's resources, as AMD's libamd_comgr reads them.
// `comgr.rs` builds it, and it runs as `comgr_list LIBRARY`.
//
// comgr cannot enumerate the bundles of a library, so this walks the plain ones itself.

#define _GNU_SOURCE
#include <amd_comgr/amd_comgr.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

typedef amd_comgr_metadata_node_t Node;

static const char MAGIC[] = "__CLANG_OFFLOAD_BUNDLE__";
static const char *KEYS[] = {".name", ".vgpr_count", ".sgpr_count", ".group_segment_fixed_size",
                             ".private_segment_fixed_size"};
enum { KEY_COUNT = sizeof KEYS / sizeof *KEYS };

static void print_kernel(Node kernel) {
  static char text[1 << 16];
  for (int i = 0; i < KEY_COUNT; i++) {
    Node value;
    size_t length;
    if (amd_comgr_metadata_lookup(kernel, KEYS[i], &value)) continue;
    amd_comgr_get_metadata_string(value, &length, NULL);
    if (length <= sizeof text && !amd_comgr_get_metadata_string(value, &length, text))
      printf("%s%c", text, i + 1 < KEY_COUNT ? '\t' : '\n');
    amd_comgr_destroy_metadata(value);
  }
}

static void print_object(const char *bytes, size_t size) {
  amd_comgr_data_t data;
  Node root, kernels, kernel;
  amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &data);
  amd_comgr_set_data(data, size, bytes);
  if (!amd_comgr_get_data_metadata(data, &root)) {
    if (!amd_comgr_metadata_lookup(root, "amdhsa.kernels", &kernels)) {
      size_t count;
      amd_comgr_get_metadata_list_size(kernels, &count);
      for (size_t i = 0; i < count; i++) {
        amd_comgr_index_list_metadata(kernels, i, &kernel);
        print_kernel(kernel);
        amd_comgr_destroy_metadata(kernel);
      }
      amd_comgr_destroy_metadata(kernels);
    }
    amd_comgr_destroy_metadata(root);
  }
  amd_comgr_release_data(data);
}

// Prints a bundle's objects, and returns its size.
static uint64_t print_bundle(const char *bundle) {
  struct { uint64_t offset, size, id_length; } entry;
  uint64_t count, end = 32;
  memcpy(&count, bundle + strlen(MAGIC), sizeof count);
  for (const char *next = bundle + 32; count--; next += sizeof entry + entry.id_length) {
    memcpy(&entry, next, sizeof entry);
    if (entry.size) print_object(bundle + entry.offset, entry.size);
    if (entry.offset + entry.size > end) end = entry.offset + entry.size;
  }
  return end;
}

int main(int argc, char **argv) {
  struct stat status;
  int file = argc == 2 ? open(argv[1], O_RDONLY) : -1;
  if (file < 0 || fstat(file, &status)) return fputs("usage: comgr_list LIBRARY\n", stderr), 2;
  const char *at = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  const char *end = at + status.st_size;
  while ((at = memmem(at, end - at, MAGIC, strlen(MAGIC)))) at += print_bundle(at);
}
