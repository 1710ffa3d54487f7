-- A Redlock master that has restarted may have forgotten a lock. So it may vote only once every lease that it can have
-- granted is over, or if its marker is a certificate that lists this very run, which shows that there was no such lease.
-- `server` is '<run id> <uptime in seconds>'. It comes from the client, since some hosted services forbid INFO in a script.
-- Answers with the run id, the uptime, the seconds until the master is old enough, and its certificate if it needs one.
local function eligibility(marker, server, maxLease)
  local run, uptime = string.match(server, '^(%S+) (%d+)$')
  local tooYoungFor = math.max(0, math.ceil(maxLease / 1000) + 2 - uptime)
  local mark = tooYoungFor > 0 and redis.call('GET', marker)
  return run, tonumber(uptime), tooYoungFor, mark and string.find(mark, run, 1, true) and mark
end

-- The lowest token that a master draws. It trails the clock, so that a proposal can beat it. It never reaches back to
-- tokens that are forgotten: those from before this run, or from before the counter expired.
local function tokenFloor(proposal, now, uptime, maxLease)
  local LONGEST_LAG = 3600e6
  local lag = math.min(maxLease * 500, LONGEST_LAG)
  local floor = now - math.min(lag, math.max(0, uptime - 1) * 1000000)
  -- A proposal far ahead would outrun the floor of a master that has restarted.
  return proposal < now + lag / 2 and math.max(floor, proposal) or floor
end

-- Masters that have all restarted with their data are all young, and must not pass for a new set. Any marker shows that
-- they are not. It has no expiry, so that Redis does not evict it.
local function markInUse(marker)
  redis.call('SET', marker, 'in-use', 'NX')
end
