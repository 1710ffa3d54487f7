-- Extends a lock that this owner still holds, and takes over a higher token or a weaker mode. Safe to repeat.
-- Answers 'held <stored token>', 'gone', or 'weakened' if it needs `shares` and was not given that key.
-- With `lastToken` it raises the counter and serves waiters. Without, it is a renewal, and has only the keys that exist:
-- a cluster refuses a script with an absent key for as long as their slot is moving.
-- To top up a free master, Redlock also gives the holder, the tombstone and the marker.
local tombstone, marker = KEYS[6], KEYS[7]
if not lastToken then shares = KEYS[2] end

-- A top-up is a vote. A young master may have given its vote to a rival's round, and forgotten that.
local function mayVote()
  if not marker then return true end
  local run, tooYoungFor = age(maxLease)
  if tooYoungFor == 0 or certificateOf(marker, run) then return true end
  markInUse(marker)
  return false
end

-- A late copy of an earlier request may carry a stronger mode, which is never taken back.
local function amend()
  local was, stored, rest = string.match(held, '^(%a+) (%d+)(.*)')
  if was ~= 'x' and mode ~= 'is' then mode = was end
  if was == 'x' and mode ~= 'x' then
    local left = redis.call('PTTL', lock)
    redis.call('DEL', shares)
    score(owner, mode, math.ceil(micros() / 1000) + left)
  end
  prolong(owner, mode, lease)
  local highest = tonumber(token) > tonumber(stored) and token or stored
  if mode ~= was or highest ~= stored then redis.call('HSET', lock, owner, mode .. ' ' .. highest .. rest) end
  return stored
end

local stored = token
if held then
  stored = amend()
elseif topUpAs and redis.call('EXISTS', tombstone) == 0 and not blockedFor(mode, micros()) and mayVote() then
  hold(owner, mode, token, micros(), topUpAs, lease)
  dequeue(owner)
else
  return 'gone'
end
if lastToken then
  if tonumber(lastToken) > (tonumber(redis.call('GET', counter)) or 0) then
    redis.call('SET', counter, lastToken, 'PX', COUNTER_TTL)
  end
  if mode ~= 'x' and redis.call('EXISTS', queue) == 1 then offer(micros()) end
end
return 'held ' .. stored
