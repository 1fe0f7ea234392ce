//! A trace shows what a call wrote through its pointers, and follows none to its own harm.

use super::{calls, preloaded, traced_sources};

const HEADER: &str = "
    typedef struct { unsigned long handle; } agent;
    typedef struct { int x, y; } point;
    enum mode { SLOW, FAST };
    int many(void **memory, const char *name, enum mode *mode, agent *owner, float *ms, _Bool *done);
    void unfollowed(const int *in, volatile int *device, unsigned char *bytes, point *at);
    void ignore(long *n);
    void unmap(long *page);
    int crowded(int *first, const char *text, int *last);
    #define length 1
    #define text 2";

const LIBRARY: &str = r#"
    #include <sys/mman.h>
    int many(long *memory, char *name, int *mode, long *owner, float *ms, _Bool *done) {
        *memory = 0x1000, *name = 'X', *mode = 1, *owner = 7, *ms = 0.5, *done = 1;
        return 3;
    }
    void unfollowed(void) {}
    void ignore(void) {}
    void unmap(long *page) { munmap(page, 4096); }
    int crowded(int *first, const char *text, int *last) { return *first = *last = 5; }"#;

const MAIN: &str = r#"
    #include <errno.h>
    #include <pthread.h>
    #include <string.h>
    #include <sys/mman.h>
    #include "lib.h"
    static void *outlive(void *first) {
        pthread_join(*(pthread_t *)first, NULL);
        ignore(&(long){-9});
        return NULL;
    }
    int main(int argc, char **argv) {
        void *memory; enum mode mode; agent owner; float ms; _Bool done; int n;
        char name[] = "abc", letters[1700] = "";
        if (strcmp(argv[1], "crowded") == 0) {
            for (int end = 1550; end < 1699; end++) crowded(&n, memset(letters, 'x', end), &n);
            return 0;
        }
        many(&memory, name, &mode, &owner, &ms, &done);
        unfollowed(&n, &n, (unsigned char *)name, &(point){1, 2});
        char *pages = mmap(NULL, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(pages + 4096, 4096, PROT_NONE);
        errno = 11;
        ignore(NULL), ignore((long *)8), ignore((long *)(pages + 4092)), ignore((long *)(pages + 4088));
        unmap((long *)pages);
        if (errno != 11) return 1;
        static pthread_t first, second;
        first = pthread_self();
        pthread_create(&second, NULL, outlive, &first);
        pthread_exit(NULL);
    }"#;

#[test]
#[ignore = "needs make"]
fn one_value_is_shown_after_the_call_if_it_can_be_read() {
    let sandbox = traced_sources(HEADER, LIBRARY, MAIN, &["./lib.so"]);
    let expected = [
        "many(memory=ADDRESS → 0x1000, name=\"abc\", mode=ADDRESS → FAST, \
         owner=ADDRESS → {handle=7}, ms=ADDRESS → 0.5, done=ADDRESS → true) = 3",
        "unfollowed(in=ADDRESS, device=ADDRESS, bytes=ADDRESS, at=ADDRESS)",
        "ignore(n=NULL)",
        "ignore(n=0x8)",
        "ignore(n=ADDRESS)",
        "ignore(n=ADDRESS → 0)",
        "unmap(page=ADDRESS)",
        "ignore(n=ADDRESS → -9)",
    ];
    assert_eq!(calls(&preloaded(&sandbox, "app", "values", &[]).exits(0).stderr), expected);

    // Wherever a long line is cut, it keeps its result and stays valid JSON.
    preloaded(&sandbox, "app", "crowded", &[("STRINGS", "9999"), ("FORMAT", "perfetto")]).exits(0);
    let events: Vec<serde_json::Value> = serde_json::from_str(&sandbox.read("trace.json")).unwrap();
    let lines: Vec<_> = events.iter().map(|it| it["args"]["call"].as_str().unwrap()).collect();
    assert_eq!((lines.len(), lines[0].matches(" → 5").count()), (149, 2));
    assert!(lines.iter().all(|line| line.ends_with(") = 5")));
}
