-- Single waiters in a lock's queue. The sorted set `ranks` orders the waiting owners, and the hash `entries` has
-- for each '<mode> <service> <deadline in microseconds> <request number> <spare tokens> <process>'.
-- The service says how the waiter is served when its turn comes:
--   hand-over  It is offered the lock, and may be so together with other readers ahead of it.
--   fair       It is offered the lock, strictly in order.
--   vote       It is offered the lock without a token, which under Redlock the masters must agree on.
--   wake       It is only told to ask, because it competes with Redisson or takes the key through Redisson.
-- The service may go on with '/<longest offer in ms>' and '/<group>'. A waiter lives until its own deadline, or its
-- group's if that is later. Each group is a member '+<group>' of `ranks`, behind all the owners. Its id ends in its mode.
-- A waiter for a permit has the mode 'x', and its real one after '=' at the end of its service. The previous release's
-- scripts, which would not count, then offer it the lock only when that is free. Its confirmation makes that a permit.

-- How long a client has to answer an offer or a roll call, in milliseconds.
local ANSWER_TIME = 2000
-- A group's score is this plus its deadline in milliseconds.
local GROUPS = 5e15

-- An id that has a hash tag comes from a client that also listens on this master, which spares the rest of a cluster the
-- message. Where pub/sub is forbidden, the waiter finds out when it next asks.
local function tell(ranks, word, owner, rest)
  local client, tag = string.match(owner, ':(.*):%d*({?%d*}?)')
  if not client then return end
  local inbox, message = string.match(ranks, '^[^\255]*') .. 'inbox:' .. client, word .. ' ' .. owner .. ' ' .. rest
  if tag == '' or redis.pcall('SPUBLISH', inbox .. tag, message) ~= 1 then redis.pcall('PUBLISH', inbox, message) end
end

-- The score to which a roll call cuts the groups that have a higher one.
local function rollCallScore(now)
  return digits(GROUPS + math.floor(now / 1000) + ANSWER_TIME)
end

local function keepQueueFor(ranks, entries, millis)
  redis.call('PEXPIRE', entries, keepFor(ranks, digits(millis + 1000)))
end

local function removeWaiter(ranks, entries, owner)
  redis.call('ZREM', ranks, owner)
  redis.call('HDEL', entries, owner)
end

local function writeWaiter(entries, waiter, service, deadline)
  local mode = waiter.mode
  if string.sub(mode, 1, 1) == 'p' then mode, service = 'x', service .. '=' .. mode end
  local entry = mode .. ' ' .. service .. ' ' .. digits(deadline) .. ' ' .. waiter.number .. ' ' .. waiter.spare .. ' ' .. waiter.process
  redis.call('HSET', entries, waiter.owner, entry)
end

-- Takes a place, or keeps it. Answers whether the place is new. With a group, its renewal must follow to set the expiry.
local function addWaiter(ranks, entries, request, group, now, rank)
  local service, longestOffer = request.service, math.min(ANSWER_TIME, tonumber(request.lease))
  if group or longestOffer < ANSWER_TIME then service = service .. '/' .. digits(longestOffer) end
  writeWaiter(entries, request, group and service .. '/' .. group or service, now + 1000 * ANSWER_TIME)
  local isNew = redis.call('ZADD', ranks, 'NX', digits(rank), request.owner) == 1
  if not group then keepQueueFor(ranks, entries, ANSWER_TIME) end
  return isNew
end

-- An owner's entry, with the milliseconds for which it `lives`, and those that are `left` for its turn.
local function readWaiter(ranks, entries, owner, now)
  local entry = redis.call('HGET', entries, owner) or ''
  local mode, service, longestOffer, group, permit, deadline, number, spare, process =
    string.match(entry, '^(%a+) ([^/= ]+)/?(%d*)/?([^= ]*)=?(%a*) (%d+) (%d+) (%d+) (.*)')
  if not mode then return {left = 0} end
  if permit ~= '' then mode = permit end
  local lives = math.ceil((deadline - now) / 1000)
  local groupScore = group ~= '' and redis.call('ZSCORE', ranks, '+' .. group)
  if groupScore then lives = math.max(lives, groupScore - GROUPS - math.floor(now / 1000)) end
  return {owner = owner, mode = mode, service = service, number = number, spare = spare, process = process,
    lives = lives, left = math.min(lives, tonumber(longestOffer) or ANSWER_TIME), inGroup = groupScore}
end

-- The further line of a refusal that names a holder, for a timeout to report: '<token> <age in microseconds> <process>'.
local function nameHolder(now, owner, held)
  if not owner then return nil end
  local token, since, process = string.match(held, '^%S+ (%d+) (%d+) (.*)')
  if not token or not string.find(owner, '^hf1:') then return '\n0 0 ' .. string.sub(owner, 1, 200) end
  -- An offer that has no token yet is no hold.
  return token ~= '0' and '\n' .. token .. ' ' .. digits(math.max(0, now - since)) .. ' ' .. process or nil
end
