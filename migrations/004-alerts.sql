ALTER TABLE sw_runs ADD COLUMN owner TEXT;
-- The settings that tell whose work the run is, as its jobs carried them.
ALTER TABLE sw_runs ADD COLUMN naming TEXT NOT NULL DEFAULT '{}';
