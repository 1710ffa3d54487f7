-- Starts every script about a lock. ARGV[1] names the operation, for whoever reads MONITOR or the slow log.
local lock, counter, queue, entries, shares = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local COUNTER_TTL = '604800000'

-- Lua's own conversion keeps only 14 digits.
local function digits(number)
  return string.format('%.0f', number)
end

local function micros()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

-- Runs a hash command on the lock, and answers false if a key of another type has replaced it.
local function onLock(command, ...)
  local reply = redis.pcall(command, lock, ...)
  if type(reply) ~= 'table' or not reply.err then return reply end
  if string.find(reply.err, 'WRONGTYPE', 1, true) then return false end
  return redis.call(command, lock, ...)
end

-- A late copy of an earlier, shorter request must not cut the lease. It writes either way, or WAIT would confirm nothing.
local function outlast(mode, ttl)
  local left = math.max(tonumber(ttl), redis.call('PTTL', lock))
  redis.call('PEXPIRE', lock, left)
  if mode ~= 'x' then redis.call('PEXPIRE', shares, left) end
end

local function record(owner, mode, token, now, holder)
  redis.call('HSET', lock, owner, mode .. ' ' .. token .. ' ' .. digits(now) .. ' ' .. holder)
end

-- Takes a token of at least `floor`, and `spare` more after it. The floor nearly always wins, so one call is enough.
local function drawToken(floor, spare)
  local last = tonumber(redis.call('SET', counter, digits(floor + spare), 'PX', COUNTER_TTL, 'GET')) or 0
  if last < floor then return digits(floor) end
  redis.call('SET', counter, digits(last + 1 + spare), 'PX', COUNTER_TTL)
  return digits(last + 1)
end
