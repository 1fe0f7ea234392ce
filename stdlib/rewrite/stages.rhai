//! One progress bar for all the passes of a run.

// How far a run is at the start and the end of each stage, in percent.
const STAGES = #{ listing: [0, 5], indexing: [5, 15], converting: [15, 60], planning: [60, 75], writing: [75, 95], done: [100, 100] };

/// Says that a stage starts.
fn begin(stage) {
    console::progress(global::STAGES[stage][0], global::STAGES[stage][1], 100);
}
