-- Asks for the lock. Safe to repeat. Answers 'granted <token>', 'busy <ms left, or -1>' or 'young <seconds left>'.
-- A Redlock master adds its time and run id.
local tombstone, marker = KEYS[5], KEYS[6]
local owner, lease, spare, holder, intent, number, gateField, ballot = unpack(ARGV, 2, 9)
local LONGEST_WINDOW, QUEUE_TTL, LONGEST_LAG = 2000, '3000', 3600e6

local function enqueue(now, rank)
  local deadline = now + 1000 * math.min(LONGEST_WINDOW, tonumber(lease))
  local service = ballot == '' and 'x hand-over ' or 'x wake '
  redis.call('HSET', entries, owner, service .. digits(deadline) .. ' ' .. number .. ' ' .. spare .. ' ' .. holder)
  redis.call('PEXPIRE', entries, QUEUE_TTL)
  redis.call('ZADD', queue, 'NX', digits(rank), owner)
  redis.call('PEXPIRE', queue, QUEUE_TTL)
end

-- The answer if this is anything but a new grant.
local function contend(now, rank)
  local held = redis.call('HGET', lock, owner)
  if held then
    prolong(lease)
    return 'granted ' .. string.match(held, '%d+')
  end
  if redis.call('EXISTS', tombstone) == 1 then return 'busy -1' end
  local left = redis.call('PTTL', lock)
  if intent ~= 'try' then enqueue(now, rank) end
  if left ~= -2 then return 'busy ' .. digits(left) end
  local first, reserved = offer(now, owner)
  if intent == 'stand-by' or (first and first ~= owner) then return 'busy ' .. reserved end
  if first then dequeue(owner) end
end

local function decide(now, floor, rank)
  if intent == 'stand-by' or redis.call('EXISTS', lock, tombstone, queue) > 0 then
    local answer = contend(now, rank)
    if answer then return answer end
  end
  local token = drawToken(floor, spare)
  hold(owner, token, digits(now), holder, lease)
  return 'granted ' .. token
end

local function vote(now)
  local proposal, rank, maxLease = string.match(ballot, '(%d+) (%d+) (%d+)')
  local run, tooYoungFor, uptime = '-', 0, math.huge
  if marker then run, tooYoungFor, uptime = age(maxLease) end
  local signature = ' ' .. digits(now) .. ' ' .. run
  if tooYoungFor > 0 and not certificateOf(marker, run) then return 'young ' .. tooYoungFor .. signature end
  -- The floor trails the clock so that a proposal can beat it, but never reaches back to tokens that are forgotten:
  -- those from before this run, or from before the counter expired.
  local lag = math.min(maxLease * 500, LONGEST_LAG)
  local floor = now - math.min(lag, math.max(0, uptime - 1) * 1000000)
  -- A proposal far ahead would outrun the floor of a master that has restarted.
  if tonumber(proposal) < now + lag / 2 then floor = math.max(floor, tonumber(proposal)) end
  local answer = decide(now, floor, rank == '0' and now or tonumber(rank))
  -- For the master's next run, should it come back with its data. A young voter has its certificate for that.
  if marker and tooYoungFor == 0 then markInUse(marker) end
  return answer .. signature
end

local function take()
  if gateField ~= '' then redis.call('HDEL', lock, gateField) end
  local now = micros()
  if ballot ~= '' then return vote(now) end
  return decide(now, now, now)
end
