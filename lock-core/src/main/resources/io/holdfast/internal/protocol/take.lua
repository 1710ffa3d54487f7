-- Asks for the lock. Safe to repeat. Answers 'granted <token>', 'busy <ms left, or -1>' or 'young <seconds left>'.
-- A Redlock master adds its time and run id.
local tombstone, marker = KEYS[6], KEYS[7]
local owner, lease, spare, holder, intent, number, gateField, ballot, kind = unpack(ARGV, 2, 10)
-- A 'fair' owner overtakes no waiter, one that is 'ahead' overtakes all, and others only those that they do not hinder.
local mode, place = string.match(kind, '(%a+) ?(%a*)')
local LONGEST_WINDOW, QUEUE_TTL, LONGEST_LAG = 2000, '3000', 3600e6

local function enqueue(now, rank)
  local deadline = now + 1000 * math.min(LONGEST_WINDOW, tonumber(lease))
  local service = (ballot ~= '' and ' wake ') or (place == 'fair' and ' fair ') or ' hand-over '
  redis.call('HSET', entries, owner, mode .. service .. digits(deadline) .. ' ' .. number .. ' ' .. spare .. ' ' .. holder)
  redis.call('PEXPIRE', entries, QUEUE_TTL)
  redis.call('ZADD', queue, 'NX', place == 'ahead' and '0' or digits(rank), owner)
  redis.call('PEXPIRE', queue, QUEUE_TTL)
end

-- Serves those who came first. Answers for how many milliseconds they keep this owner out, or false.
local function yieldFor(now)
  local first = offer(now, owner)
  if first and first.owner ~= owner and (place == 'fair' or conflicts(mode, first.mode)) then return first.left end
  return blockedFor(mode, now)
end

-- The answer if this is anything but a new grant.
local function contend(now, rank)
  local held = redis.call('HGET', lock, owner)
  if held then
    prolong(owner, string.match(held, '^%a+'), lease)
    return 'granted ' .. string.match(held, '%d+')
  end
  if redis.call('EXISTS', tombstone) == 1 then return 'busy -1' end
  local left = blockedFor(mode, now)
  -- Nobody waits for most shared locks, and then a place in the queue would be given up at once.
  if not left and intent ~= 'stand-by' and redis.call('EXISTS', queue) == 0 then return nil end
  if intent ~= 'try' then enqueue(now, rank) end
  left = left or (place ~= 'ahead' and yieldFor(now)) or (intent == 'stand-by' and 0)
  if left then return 'busy ' .. digits(left) end
  dequeue(owner)
end

local function decide(now, floor, rank, mayBeFree)
  if not mayBeFree or intent == 'stand-by' or redis.call('EXISTS', lock, tombstone, queue) > 0 then
    local answer = contend(now, rank)
    if answer then return answer end
  end
  local token = drawToken(floor, spare)
  hold(owner, mode, token, now, holder, lease)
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
  local answer = decide(now, floor, rank == '0' and now or tonumber(rank), true)
  -- For the master's next run, should it come back with its data. A young voter has its certificate for that.
  if marker and tooYoungFor == 0 then markInUse(marker) end
  return answer .. signature
end

local function take(mayBeFree)
  if gateField ~= '' then redis.call('HDEL', lock, gateField) end
  local now = micros()
  if ballot ~= '' then return vote(now) end
  return decide(now, now, now, mayBeFree)
end
