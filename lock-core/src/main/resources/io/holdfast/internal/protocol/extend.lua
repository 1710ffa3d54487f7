-- Extends a lock that this owner still holds. Safe to repeat. Answers 'held <stored token>' or 'gone'.
-- Redlock also gives the last token of its block, and to top up a free master, the holder and the tombstone.
local tombstone = KEYS[5]
local owner, lease, token, lastToken, topUpAs = ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6]

local stored, rest = token, nil
local held = onLock('HGET', owner)
if held then
  prolong(lease)
  stored, rest = string.match(held, '^x (%d+)(.*)')
  if tonumber(token) > tonumber(stored) then redis.call('HSET', lock, owner, 'x ' .. token .. rest) end
elseif topUpAs and redis.call('EXISTS', lock, tombstone) == 0 then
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
