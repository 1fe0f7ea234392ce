// A model of AMD's wavefronts, on which a host compiler's build of a HIP program runs.
//
//     g++ -O0 -fsanitize-coverage=trace-pc -DWAVEFRONT=64 -I tests/cases/wavefront -x c++ program.hip
//
// Each thread is a fiber, and the compiler's coverage hook stops it at every basic block. Of a
// wavefront's lanes, those furthest behind in the code go next, together. At -O0 the code lies in
// the order of the source, so lanes part at a branch and join after it, as they do on a GPU.
// A backward `goto` is beyond that rule. Blocks run one after another.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <ucontext.h>
#include <vector>

static_assert(WAVEFRONT == 32 || WAVEFRONT == 64, "define WAVEFRONT as 32 or 64");

namespace wavefront {

enum class State { running, at_barrier, finished };

struct Lane {
  static constexpr size_t stack_size = 1 << 16;
  std::unique_ptr<char[]> stack{new char[stack_size]};
  ucontext_t context;
  void *outermost_frame;
  unsigned thread;
  State state = State::running;
  // Where it has stopped: the return addresses, outermost first.
  std::vector<void *> place;
  int offer = 0;
};

// The lanes that took the last step together, and what each offered. The others offer 0, as on a GPU.
struct Step {
  uint64_t active;
  int offers[WAVEFRONT];
};

inline Lane *current;
inline Step step;
inline ucontext_t scheduler;
inline std::function<void()> kernel;

// Hands control to the scheduler. `current` is null meanwhile, so that the hook leaves our own code alone.
__attribute__((no_sanitize_coverage)) inline void stop(int offer = 0, State state = State::running) {
  Lane *const lane = current;
  current = nullptr;
  lane->offer = offer;
  lane->state = state;
  lane->place.clear();
  for (void **frame = (void **)__builtin_frame_address(0); frame != lane->outermost_frame; frame = (void **)frame[0])
    lane->place.push_back(frame[1]);
  std::reverse(lane->place.begin(), lane->place.end());
  swapcontext(&lane->context, &scheduler);
  current = lane;
}

inline Lane *starting;

__attribute__((no_sanitize_coverage)) inline void run_lane() {
  current = starting;
  current->outermost_frame = __builtin_frame_address(0);
  kernel();
  stop(0, State::finished);
}

// The lane that is furthest behind, or null if all have finished.
inline Lane *hindmost(Lane *begin, Lane *end) {
  Lane *found = nullptr;
  for (Lane *lane = begin; lane != end; lane++)
    if (lane->state != State::finished && (!found || lane->place < found->place)) found = lane;
  return found;
}

// Runs one wavefront for a while. The turn is long, so that a missing barrier shows, and it ends,
// so that one wavefront can wait for another.
inline State take_turn(Lane *begin, Lane *end) {
  for (int steps = 0; steps < 1000; steps++) {
    const Lane *const leader = hindmost(begin, end);
    if (!leader) return State::finished;
    if (leader->state == State::at_barrier) return State::at_barrier;
    step = {};
    for (Lane *lane = begin; lane != end; lane++) {
      if (lane->state == State::finished || lane->place != leader->place) continue;
      step.active |= uint64_t(1) << (lane - begin);
      step.offers[lane - begin] = lane->offer;
    }
    for (starting = begin; starting != end; starting++)
      if (step.active >> (starting - begin) & 1) swapcontext(&scheduler, &starting->context);
  }
  return State::running;
}

inline void run_block(unsigned threads) {
  std::vector<Lane> lanes(threads);
  for (Lane &lane : lanes) {
    lane.thread = &lane - lanes.data();
    getcontext(&lane.context);
    lane.context.uc_stack = {lane.stack.get(), 0, Lane::stack_size};
    makecontext(&lane.context, run_lane, 0);
  }
  for (State block = State::running; block != State::finished;) {
    block = State::finished;
    for (unsigned first = 0; first < threads; first += WAVEFRONT)
      block = std::min(block, take_turn(&lanes[first], lanes.data() + std::min(first + WAVEFRONT, threads)));
    if (block != State::at_barrier) continue;
    for (Lane &lane : lanes)
      if (lane.state == State::at_barrier) lane.state = State::running;
  }
}

} // namespace wavefront

extern "C" __attribute__((no_sanitize_coverage, weak)) void __sanitizer_cov_trace_pc() {
  if (wavefront::current) wavefront::stop();
}
