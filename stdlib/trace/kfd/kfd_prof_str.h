#ifndef INC_KFD_PROF_STR_H_
#define INC_KFD_PROF_STR_H_

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <atomic>
#include <sstream>
#include <type_traits>
#include <utility>
@include_library@
#include "cb_table.h"

#define PUBLIC_API __attribute__((visibility("default")))

// The next run reads these numbers back, so that none of them ever changes.
@id_enum@

// The type in which a value is recorded: without `const`, and with a pointer for an array.
template <typename T>
using kfd_arg_t = typename std::decay<T>::type;

struct kfd_api_data_t {
  uint64_t correlation_id;
  uint32_t phase;  // 0 on entry, 1 on exit
  union {
    @result_fields@
  };
  union {
    @argument_structs@
  } args;
};

#if PROF_API_IMPL
@lookup@

namespace roctracer {
namespace kfd_support {

const char* GetApiName(const uint32_t& id) {
  switch (id) {
    @name_cases@
  }
  return "unknown";
}

uint32_t GetApiCode(const char* str) {
  for (uint32_t id = 0; id < KFD_API_ID_NUMBER; ++id) {
    if (strcmp(GetApiName(id), str) == 0) return id;
  }
  return KFD_API_ID_NUMBER;
}

typedef struct {
  @table_fields@
} HSAKMTAPI_table_t;

typedef CbTable<KFD_API_ID_NUMBER> cb_table_t;

// Built on first use: another library's constructor may run before this one's.
inline cb_table_t& callbacks() {
  static cb_table_t table;
  return table;
}
cb_table_t& cb_table = callbacks();

HSAKMTAPI_table_t* HSAKMTAPI_table = NULL;

template <typename Function>
Function* find(Function*& slot, const char* symbol) {
  return reinterpret_cast<Function*>(rhoc_find(reinterpret_cast<void**>(&slot), symbol));
}

void intercept_KFDApiTable(void) {
  // Threads that come here together all store the same addresses.
  static HSAKMTAPI_table_t table;
  @table_lookups@
  __atomic_store_n(&HSAKMTAPI_table, &table, __ATOMIC_RELEASE);
}

// The library's own function, or NULL if it has none. It may have been loaded since the last try.
template <typename Function>
Function* real_function(Function* HSAKMTAPI_table_t::*entry, uint32_t id) {
  if (!__atomic_load_n(&HSAKMTAPI_table, __ATOMIC_ACQUIRE)) intercept_KFDApiTable();
  Function*& slot = __atomic_load_n(&HSAKMTAPI_table, __ATOMIC_ACQUIRE)->*entry;
  Function* real = __atomic_load_n(&slot, __ATOMIC_ACQUIRE);
  if (real || (real = find(slot, GetApiName(id)))) return real;
  static std::atomic<bool> is_reported[KFD_API_ID_NUMBER];
  if (!is_reported[id].exchange(true)) {
    fprintf(stderr, "kfd wrapper: %s was called, but no loaded library defines it\n", GetApiName(id));
  }
  return NULL;
}

// One call: its data, and the callback that is told of its entry and its exit.
class ApiCall {
 public:
  kfd_api_data_t data;

  explicit ApiCall(uint32_t id) : data(), id_(id), callback_(NULL), argument_(NULL) {
    static std::atomic<uint64_t> calls(0);
    data.correlation_id = ++calls;
    callbacks().get(id, &callback_, &argument_);
  }

  void notify(uint32_t phase) {
    if (!callback_) return;
    const int saved_errno = errno;
    data.phase = phase;
    callback_(ACTIVITY_DOMAIN_KFD_API, id_, &data, argument_);
    errno = saved_errno;
  }

 private:
  const uint32_t id_;
  activity_rtapi_callback_t callback_;
  void* argument_;
};

inline bool set_callback(uint32_t id, activity_rtapi_callback_t callback, void* argument) {
  for (uint32_t each = 0; each < KFD_API_ID_NUMBER; ++each) {
    if (id == each || id == KFD_API_ID_ANY) callbacks().set(each, callback, argument);
  }
  return id < KFD_API_ID_NUMBER || id == KFD_API_ID_ANY;
}

@callbacks@

}  // namespace kfd_support
}  // namespace roctracer
#endif  // PROF_API_IMPL

namespace roctracer {
namespace kfd_support {

template <typename T>
void put_plain(std::ostream& out, T* pointer) {
  out << "0x" << std::hex << reinterpret_cast<uintptr_t>(pointer);
}

template <typename T>
typename std::enable_if<std::is_scalar<T>::value>::type put_plain(std::ostream& out, T number) {
  out << +number;
}

// A struct or union is shown as one number, which suits a word of flags.
template <typename T>
typename std::enable_if<!std::is_scalar<T>::value>::type put_plain(std::ostream& out, T value) {
  const unsigned char* bytes = reinterpret_cast<const unsigned char*>(&value);
  out << "{0x" << std::hex;
  for (size_t at = sizeof value; at-- > 0;) out << bytes[at] / 16 << bytes[at] % 16;
  out << "}";
}

template <typename T> bool is_null(const T&) { return false; }
template <typename T> bool is_null(T* pointer) { return !pointer; }

// output_streamer follows some pointers without a check, and prints nothing for most types.
template <typename T>
std::ostream& put_value(std::ostream& out, T value) {
  std::ostringstream text;
  if (is_null(value)) text << "NULL";
  else output_streamer<T>::put(text, value);
  if (text.str().empty()) put_plain(text, value);
  return out << text.str();
}

}  // namespace kfd_support
}  // namespace roctracer

typedef std::pair<uint32_t, kfd_api_data_t> kfd_api_data_pair_t;

inline std::ostream& operator<<(std::ostream& out, const kfd_api_data_pair_t& data_pair) {
  using roctracer::kfd_support::put_value;
  __attribute__((unused)) const kfd_api_data_t& data = data_pair.second;
  switch (data_pair.first) {
    @stream_cases@
  }
  return out << "unknown(" << data_pair.first << ")";
}

#endif  // INC_KFD_PROF_STR_H_
