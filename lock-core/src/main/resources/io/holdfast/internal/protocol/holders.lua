-- A lock's holders. The modes are 'x' (exclusive), 's' (shared), and the intentions 'ix' and 'is'.
-- Holders that are not exclusive expire one by one, so `shares` scores each with its end in milliseconds, and the lock
-- ends with the last. 'is' has a negative score: 's' and 'ix' never meet, so the top holder shows who else may join.
local function conflicts(one, other)
  return one == 'x' or other == 'x' or (one ~= other and one ~= 'is' and other ~= 'is')
end

local function dropExpired(now)
  local millis = digits(math.floor(now / 1000))
  for _, owner in ipairs(redis.call('ZRANGE', shares, '(-' .. millis, '(' .. millis, 'BYSCORE')) do
    redis.call('ZREM', shares, owner)
    onLock('HDEL', owner)
  end
end

-- The milliseconds for which the holders keep this mode out, -1 for ever, or false if they admit it.
local function blockedFor(mode, now)
  if mode ~= 'x' then
    dropExpired(now)
    local top = redis.call('ZRANGE', shares, '-1', '-1', 'WITHSCORES')
    -- Scores outlive a lock that is deleted, so they count only beside their holder.
    local held = top[1] and onLock('HGET', top[1])
    local heldMode = held and string.match(held, '^%a+') or 'x'
    if heldMode ~= 'x' then return conflicts(mode, heldMode) and math.ceil(top[2] - now / 1000) end
  end
  local left = redis.call('PTTL', lock)
  return left ~= -2 and left
end

local function score(owner, mode, ends)
  redis.call('ZADD', shares, digits(mode == 'is' and -ends or ends), owner)
end

-- The expiry is written first, because Redis then lets the script finish even at its memory limit.
local function prolong(owner, mode, ttl)
  outlast(mode, ttl)
  -- Without their scores, the holders count as exclusive until the last has left.
  local ends = mode ~= 'x' and redis.call('ZSCORE', shares, owner)
  if ends then score(owner, mode, math.max(math.abs(ends), math.floor(micros() / 1000) + ttl)) end
end

local function hold(owner, mode, token, now, holder, ttl)
  if mode == 'x' then return holdAlone(owner, mode, token, now, holder, ttl) end
  if redis.call('EXISTS', lock) == 0 then redis.call('DEL', shares) end
  score(owner, mode, math.floor(now / 1000) + ttl)
  record(owner, mode, token, now, holder)
  outlast(mode, ttl)
end

-- Follows the removal of an owner's field, if it had one. Answers whether the owner shared the lock.
local function unshare(owner, held)
  if redis.call('ZREM', shares, owner) == 0 or not held then return false end
  dropExpired(micros())
  local top = redis.call('ZRANGE', shares, '-1', '-1', 'WITHSCORES')[2]
  if top then
    local ends = digits(math.max(tonumber(top), -redis.call('ZRANGE', shares, '0', '0', 'WITHSCORES')[2]))
    redis.call('PEXPIREAT', lock, ends)
    redis.call('PEXPIREAT', shares, ends)
  end
  return true
end
