-- Asks one master of a Redlock set for a lock. Safe to repeat. It has the arguments and answers of acquire.lua, and:
--   12  '<proposed token> <rank in the queue> <maxLease in ms>', where the first two may be 0
--   13  '<run id> <uptime in seconds>', if the marker is given
-- The answer can also be 'young <seconds until it may vote>', and its first line ends with the master's time and run id.
--#include redlock
local lock, counter, ranks, entries, shares, tombstone, marker = unpack(KEYS, 1, 7)
local owner, lease, spare, process, intent, _, _, kind, externalField, previous, ballot, server = unpack(ARGV, 2, 13)
local proposal, rank, maxLease = string.match(ballot, '(%d+) (%d+) (%d+)')
local now = micros()
local run, uptime, tooYoungFor, certificate = '-', math.huge, 0, nil
if marker then run, uptime, tooYoungFor, certificate = eligibility(marker, server, maxLease) end
local mayVote = tooYoungFor == 0 or certificate
local floor = tokenFloor(tonumber(proposal), now, uptime, maxLease)
rank = rank == '0' and now or tonumber(rank)

local function signed(answer, holder)
  if marker and tooYoungFor == 0 then markInUse(marker) end
  return answer .. ' ' .. digits(now) .. ' ' .. run .. (holder or '')
end

-- The simple case is a plain lock that nobody holds or awaits.
local plain = mayVote and kind == 'x usual vote' and previous == ''
if plain and intent ~= 'stand-by' and redis.call('EXISTS', lock, tombstone, ranks) == 0 then
  local token = drawToken(counter, floor, spare)
  writeHolder(lock, owner, 'x', token, now, process)
  redis.call('PEXPIRE', lock, lease)
  return signed('granted ' .. token)
end

--#include waiters
--#include plain
if plain then
  local answer, holder = decidePlain(KEYS, ARGV, 'vote', now, floor, rank)
  if answer then return signed(answer, holder) end
end

--#include holders
--#include queue
local queue = queueOf(holdersOf(lock, counter, shares), lock, counter, ranks, entries)
local released = previous ~= '' and queue.releaseBeforeRequest(previous, intent, now) .. ' ' or ''
if mayVote then return released .. signed(queue.decide(ARGV, tombstone, now, floor, rank)) end
if externalField ~= '' then redis.call('HDEL', lock, externalField) end
return released .. signed('young ' .. digits(tooYoungFor))
