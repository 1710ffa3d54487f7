-- Asks for the lock. Safe to repeat. Answers 'granted <token>' or 'busy <ms left, or -1>'.
-- A 'fair' owner overtakes no waiter, one that is 'ahead' overtakes all, and others only those that they do not hinder.
local mode, place, service = 'x', 'usual', 'hand-over'
if kind then mode, place, service = string.match(kind, '(%a+) (%a+) (%S+)') end

-- Serves those who came first. Answers for how many milliseconds they keep this owner out, or false.
local function yieldFor(now)
  -- If every fair reader that is woken too early woke those ahead again, a crowd of them would never stop asking.
  local first = place == 'fair' and service == 'wake' and waiterAt(0, now) or offer(now, owner)
  if first and first.owner == GUEST and intent == 'try' then
    dequeue(GUEST)
    first = offer(now, owner)
  end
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
  if intent ~= 'try' then enqueue(mode .. ' ' .. service, now, place == 'ahead' and 0 or rank) end
  left = left or (place ~= 'ahead' and yieldFor(now)) or (intent == 'stand-by' and 0)
  if left then return 'busy ' .. digits(left) end
  dequeue(owner)
end

local function take(now, floor, rank)
  if gateField and gateField ~= '' then redis.call('HDEL', lock, gateField) end
  if intent == 'stand-by' or redis.call('EXISTS', lock, tombstone, queue) > 0 then
    local answer = contend(now, rank)
    if answer then return answer end
  end
  local token = drawToken(floor, spare)
  hold(owner, mode, token, now, holder, lease)
  -- Readers are woken together, and a fair one that asked before its turn would otherwise sleep on.
  if service == 'wake' and mode ~= 'x' and ballot == '' then
    local first = waiterAt(0, now)
    if first and first.service ~= 'wake' then
      -- One that is handed the lock does not ask, and so would tell nobody.
      offer(now)
    elseif first and not blockedFor(first.mode, now) then
      wake(first.owner, first.number)
    end
  end
  return 'granted ' .. token
end
