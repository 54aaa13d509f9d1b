-- Only for runs that are too large to chart while their page waits, and for those whose books were closed.
CREATE TABLE sw_core_charts (
  run INTEGER PRIMARY KEY,
  -- As model/account/core-timeline.ts defines it.
  timeline TEXT NOT NULL,
  -- As model/account/simulation.ts defines it. Null while the run is live.
  simulation TEXT,
  -- The part of the timeline that lies before the run's closed_until.
  closed TEXT
) STRICT;
