-- Takes a token of at least `floor`, and `spare` more after it. The floor nearly always wins, so one call is enough.
local function drawToken(floor, spare)
  local last = tonumber(redis.call('SET', counter, digits(floor + spare), 'PX', COUNTER_TTL, 'GET')) or 0
  if last < floor then return digits(floor) end
  redis.call('SET', counter, digits(last + 1 + spare), 'PX', COUNTER_TTL)
  return digits(last + 1)
end

local function record(owner, mode, token, now, holder)
  redis.call('HSET', lock, owner, mode .. ' ' .. token .. ' ' .. digits(now) .. ' ' .. holder)
end

local function holdAlone(owner, mode, token, now, holder, ttl)
  record(owner, mode, token, now, holder)
  redis.call('PEXPIRE', lock, ttl)
end
