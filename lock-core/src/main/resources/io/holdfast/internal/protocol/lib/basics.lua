-- The functions that every script about a lock starts with. The other files here are put in where a script has an
-- '#include' line. Lua builds every function anew in each run, so a script includes a file only once it needs it.

-- Spells a whole number. Lua's own conversion keeps only 14 digits, and it and Redis's both go through the C library's
-- floating point, which costs more than a command. '%d' is given no more than 32 bits, which some servers stop at.
local function digits(number)
  if number < 0 then return '-' .. digits(-number) end
  if number < 1e9 then return string.format('%d', number) end
  if number >= 2 ^ 53 then return string.format('%.0f', number) end
  local low = number % 1e9
  return string.format('%d%09d', (number - low) / 1e9, low)
end

local function micros()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

-- Runs a command on one field of a hash, and answers false if a key of another type has replaced the hash.
local function onField(command, hash, field)
  local reply = redis.pcall(command, hash, field)
  if type(reply) ~= 'table' then return reply end
  if string.find(reply.err, 'WRONGTYPE', 1, true) then return false end
  return redis.call(command, hash, field)
end

-- A week, in milliseconds.
local COUNTER_TTL = '604800000'

-- Takes a token of at least `floor`, and reserves `spare` more after it. The floor nearly always wins, so one call is enough.
local function drawToken(counter, floor, spare)
  local last = tonumber(redis.call('SET', counter, digits(floor + spare), 'PX', COUNTER_TTL, 'GET')) or 0
  if last < floor then return digits(floor) end
  redis.call('SET', counter, digits(last + 1 + spare), 'PX', COUNTER_TTL)
  return digits(last + 1)
end

-- Writes an owner's field in the lock's hash.
local function writeHolder(lock, owner, mode, token, since, process)
  redis.call('HSET', lock, owner, mode .. ' ' .. token .. ' ' .. digits(since) .. ' ' .. process)
end

-- Makes a key last for at least `ttl`, since a late copy of an earlier, shorter request must not cut a lease.
-- It writes either way, or a WAIT behind the script would confirm nothing. Answers with the expiry that it has set.
local function keepFor(key, ttl)
  local left = redis.call('PTTL', key)
  if left > tonumber(ttl) then ttl = digits(left) end
  redis.call('PEXPIRE', key, ttl)
  return ttl
end
