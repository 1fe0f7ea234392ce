// NVTX's marks and ranges with attributes. ROCTX takes only the message, so colours are not shown.
// The calls are macros, so that a build with its profiling turned off needs no ROCTX.
#ifndef HIP_SUPPORT_NVTX_EVENTS_H
#define HIP_SUPPORT_NVTX_EVENTS_H

#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

enum { NVTX_COLOR_UNKNOWN = 0, NVTX_COLOR_ARGB = 1, NVTX_MESSAGE_TYPE_ASCII = 1 };

typedef struct {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union { uint64_t ullValue; int64_t llValue; double dValue; uint32_t uiValue; int32_t iValue; float fValue; } payload;
  int32_t messageType;
  union { const char *ascii; } message;
} nvtxEventAttributes_t;

static inline const char *hip_support_message(const nvtxEventAttributes_t *event) {
  return event->messageType == NVTX_MESSAGE_TYPE_ASCII && event->message.ascii ? event->message.ascii : "";
}

#define nvtxMarkEx(event) roctxMarkA(hip_support_message(event))
#define nvtxRangePushEx(event) roctxRangePushA(hip_support_message(event))
#define nvtxRangeStartEx(event) roctxRangeStartA(hip_support_message(event))

#endif
