-- Extends a lock that this owner still holds. Safe to repeat. Answers 'held <stored token>' or 'gone'.
-- Redlock also gives the last token of its block, and to top up a free master, the holder, the tombstone and the marker.
local tombstone, marker = KEYS[5], KEYS[6]
local owner, lease, token, lastToken, topUpAs, maxLease = unpack(ARGV, 2, 7)

-- A top-up is a vote. A young master may have given its vote to a rival's round, and forgotten that.
local function mayVote()
  if not marker then return true end
  local run, tooYoungFor = age(maxLease)
  if tooYoungFor == 0 or certificateOf(marker, run) then return true end
  markInUse(marker)
  return false
end

local stored, rest = token, nil
local held = onLock('HGET', owner)
if held then
  prolong(lease)
  stored, rest = string.match(held, '^x (%d+)(.*)')
  if tonumber(token) > tonumber(stored) then redis.call('HSET', lock, owner, 'x ' .. token .. rest) end
elseif topUpAs and redis.call('EXISTS', lock, tombstone) == 0 and mayVote() then
  hold(owner, token, digits(micros()), topUpAs, lease)
  redis.call('ZREM', queue, owner)
  redis.call('HDEL', entries, owner)
else
  return 'gone'
end
if lastToken and tonumber(lastToken) > (tonumber(redis.call('GET', counter)) or 0) then
  redis.call('SET', counter, lastToken, 'PX', COUNTER_TTL)
end
return 'held ' .. stored
