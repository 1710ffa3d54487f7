-- Asks one master of a Redlock set for a lock. Safe to repeat. It has the arguments and answers of acquire.lua, and:
--   12  '<proposed token> <rank in the queue> <maxLease in ms>', where the first two may be 0
--   13  '<run id> <uptime in seconds>', if the marker is given
-- The answer can also be 'young <seconds until it may vote>', and its first line ends with the master's time and run id.
local lock, counter, ranks, entries, shares, tombstone, marker = unpack(KEYS, 1, 7)
local owner, lease, spare, process, intent, _, _, kind, externalField, previous, ballot, server = unpack(ARGV, 2, 13)
local proposal, rank, maxLease = string.match(ballot, '(%d+) (%d+) (%d+)')
local LONGEST_LAG = 3600e6
local now = micros()

-- The simple case is a plain lock that nobody holds or awaits. Any other needs the queue.
local simple = kind == 'x usual vote' and previous == '' and intent ~= 'stand-by'
  and redis.call('EXISTS', lock, tombstone, ranks) == 0
local queue = not simple and queueOf(holdersOf(lock, counter, shares), lock, counter, ranks, entries)
local released = previous ~= '' and queue.releaseBeforeRequest(previous, intent, now) .. ' ' or ''

local run, uptime, tooYoungFor, certificate = '-', math.huge, 0, nil
if marker then run, uptime, tooYoungFor, certificate = eligibility(marker, server, maxLease) end
local signature = ' ' .. digits(now) .. ' ' .. run
if tooYoungFor > 0 and not certificate then
  if externalField ~= '' then redis.call('HDEL', lock, externalField) end
  return released .. 'young ' .. digits(tooYoungFor) .. signature
end

-- The floor for tokens trails the clock, so that a proposal can beat it. It never reaches back to tokens that are
-- forgotten: those from before this run, or from before the counter expired.
local lag = math.min(maxLease * 500, LONGEST_LAG)
local floor = now - math.min(lag, math.max(0, uptime - 1) * 1000000)
-- A proposal far ahead would outrun the floor of a master that has restarted.
if tonumber(proposal) < now + lag / 2 then floor = math.max(floor, tonumber(proposal)) end

local answer, holder
if simple then
  local token = drawToken(counter, floor, spare)
  writeHolder(lock, owner, 'x', token, now, process)
  redis.call('PEXPIRE', lock, lease)
  answer = 'granted ' .. token
else
  answer, holder = queue.decide(ARGV, tombstone, now, floor, rank == '0' and now or tonumber(rank))
end

-- Masters that have all restarted with their data are all young, and must not pass for a new set. Any marker shows that
-- they are not. It has no expiry, so that Redis does not evict it.
if marker and tooYoungFor == 0 then redis.call('SET', marker, 'in-use', 'NX') end
return released .. answer .. signature .. (holder or '')
