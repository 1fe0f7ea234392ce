/* What GCC defines when it builds a tracer on 64-bit, little-endian Linux, as far as headers
   commonly ask. */
#define __STDC__ 1
#define __STDC_HOSTED__ 1
#define __STDC_VERSION__ 201710L
#define __GNUC__ 12
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 0
#define __GNUC_STDC_INLINE__ 1
#define __NO_INLINE__ 1
#define __EXCEPTIONS 1
#define __PIC__ 2
#define __USER_LABEL_PREFIX__
#define __ELF__ 1
#define __gnu_linux__ 1
#define __linux__ 1
#define __linux 1
#define linux 1
#define __unix__ 1
#define __unix 1
#define unix 1
#define __LP64__ 1
#define _LP64 1

#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __FLT_EVAL_METHOD__ 0
#define __FLT_MANT_DIG__ 24
#define __DBL_MANT_DIG__ 53

#define __CHAR_BIT__ 8
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_INT128__ 16
#define __SIZEOF_FLOAT__ 4
#define __SIZEOF_DOUBLE__ 8
#define __SIZEOF_LONG_DOUBLE__ 16
#define __BIGGEST_ALIGNMENT__ 16
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_SIZE_T__ 8
#define __SIZEOF_WCHAR_T__ 4
#define __SCHAR_MAX__ 0x7f
#define __SHRT_MAX__ 0x7fff
#define __INT_MAX__ 0x7fffffff
#define __LONG_MAX__ 0x7fffffffffffffffL
#define __LONG_LONG_MAX__ 0x7fffffffffffffffLL
#define __SIZE_MAX__ 0xffffffffffffffffUL

#define __SIZE_TYPE__ unsigned long
#define __PTRDIFF_TYPE__ long
#define __INTPTR_TYPE__ long
#define __UINTPTR_TYPE__ unsigned long
#define __INTMAX_TYPE__ long
#define __UINTMAX_TYPE__ unsigned long
#define __WINT_TYPE__ unsigned int
#define __CHAR16_TYPE__ unsigned short
#define __CHAR32_TYPE__ unsigned int
#define __INT8_TYPE__ signed char
#define __INT16_TYPE__ short
#define __INT32_TYPE__ int
#define __INT64_TYPE__ long
#define __UINT8_TYPE__ unsigned char
#define __UINT16_TYPE__ unsigned short
#define __UINT32_TYPE__ unsigned int
#define __UINT64_TYPE__ unsigned long

#ifdef __x86_64__
#define __x86_64 1
#define __amd64__ 1
#define __amd64 1
#define __LDBL_MANT_DIG__ 64
#define __WCHAR_TYPE__ int
#else
#define __CHAR_UNSIGNED__ 1
#define __LDBL_MANT_DIG__ 113
#define __WCHAR_TYPE__ unsigned int
#endif

/* Every attribute can be read, but a header that asks for one of Clang's own vectors or overloads
   must declare what it would for GCC. No built-in function matters to a declaration. */
#define __has_attribute(name) !__rhoc_lacks_##name
#define __rhoc_lacks_ext_vector_type 1
#define __rhoc_lacks___ext_vector_type__ 1
#define __rhoc_lacks_overloadable 1
#define __rhoc_lacks___overloadable__ 1
#define __has_c_attribute(name) 0
#define __has_builtin(name) 0
