-- The functions that the scripts share. Redis has no includes, so the client puts this file in front of each script.
-- Lua builds every function anew in each run. The many that a contended lock needs are therefore inside holdersOf and
-- queueOf, which a script calls only after it has ruled out the simple case.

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

-- Takes a token of at least `floor`, and reserves `spare` more after it. The floor nearly always wins, so one call is enough.
local function drawToken(counter, floor, spare)
  local WEEK = '604800000'
  local last = tonumber(redis.call('SET', counter, digits(floor + spare), 'PX', WEEK, 'GET')) or 0
  if last < floor then return digits(floor) end
  redis.call('SET', counter, digits(last + 1 + spare), 'PX', WEEK)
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

-- A Redlock master that has restarted may have forgotten a lock. So it may vote only once every lease that it can have
-- granted is over, or if its marker is a certificate that lists this very run, which shows that there was no such lease.
-- `server` is '<run id> <uptime in seconds>'. It comes from the client, since some hosted services forbid INFO in a script.
-- Answers with the run id, the uptime, the seconds until the master is old enough, and its certificate if it needs one.
local function eligibility(marker, server, maxLease)
  local run, uptime = string.match(server, '^(%S+) (%d+)$')
  local tooYoungFor = math.max(0, math.ceil(maxLease / 1000) + 2 - uptime)
  local mark = tooYoungFor > 0 and redis.call('GET', marker)
  return run, tonumber(uptime), tooYoungFor, mark and string.find(mark, run, 1, true) and mark
end

-- The holders of a lock. Their modes are 'x' (exclusive), 's' (shared), the intentions 'ix' and 'is', and a
-- semaphore's permit. That is 'p' and the number of permits, so permits of different numbers conflict as other modes do.
-- Holders that are not exclusive expire one by one, so the sorted set `shares` scores each with its end in milliseconds,
-- and the lock ends with the last. 'is' has a negative score. Since no two other modes hold together, the holder
-- with the highest score then shows which modes may join.
local function holdersOf(lock, counter, shares)
  local holders = {}

  function holders.conflicts(one, other)
    return one == 'x' or other == 'x' or (one ~= other and one ~= 'is' and other ~= 'is')
  end

  -- The number of permits in a mode, or nil for any other. Its digits are spelled 'A' to 'J', since a mode has only letters.
  function holders.permitsIn(mode)
    if not mode or string.sub(mode, 1, 1) ~= 'p' then return nil end
    local permits = 0
    for at = 2, #mode do permits = permits * 10 + string.byte(mode, at) - string.byte('A') end
    return permits
  end

  local function dropExpired(now)
    local millis = digits(math.floor(now / 1000))
    for _, owner in ipairs(redis.call('ZRANGE', shares, '(-' .. millis, '(' .. millis, 'BYSCORE')) do
      redis.call('ZREM', shares, owner)
      onField('HDEL', lock, owner)
    end
  end

  -- The milliseconds for which the holders keep this mode out, -1 for ever, or false if they admit it.
  -- Unless either side is exclusive, a second result is the mode in which the lock is held.
  function holders.blockFor(mode, now)
    if mode ~= 'x' then
      dropExpired(now)
      local top = redis.call('ZRANGE', shares, '-1', '-1', 'WITHSCORES')
      -- Scores outlive a lock that is deleted, so they count only beside their holder.
      local held = top[1] and onField('HGET', lock, top[1])
      local heldMode = held and string.match(held, '^%a+') or 'x'
      local permits = heldMode == mode and holders.permitsIn(mode)
      if permits then
        -- A permit is free once the lease that is N-th from the top has ended. That is also so if more than N are held.
        local ends = tonumber(redis.call('ZRANGE', shares, digits(-permits), digits(-permits), 'WITHSCORES')[2]) or 0
        return ends > 0 and math.ceil(ends - now / 1000), heldMode
      end
      if heldMode ~= 'x' then return holders.conflicts(mode, heldMode) and math.ceil(top[2] - now / 1000), heldMode end
    end
    local left = redis.call('PTTL', lock)
    return left ~= -2 and left
  end

  -- One live holder for a timeout to name, as a further line of the answer: '<token> <age in microseconds> <process>'.
  -- Where there may be many, their scores lead to one. The lowest is the 'is' that ends last.
  function holders.nameOne(now)
    local top = redis.call('ZRANGE', shares, '-1', '-1', 'WITHSCORES')
    local owner = top[1] and (top[2] * 1000 >= now and top[1] or redis.call('ZRANGE', shares, '0', '0')[1])
    local held = owner and redis.call('HGET', lock, owner)
    if not held then owner, held = unpack(redis.call('HGETALL', lock), 1, 2) end
    if not owner then return nil end
    local token, since, process = string.match(held, '^%S+ (%d+) (%d+) (.*)')
    if not token or not string.find(owner, '^hf1:') then return '\n0 0 ' .. string.sub(owner, 1, 200) end
    -- An offer that has no token yet is no hold.
    return token ~= '0' and '\n' .. token .. ' ' .. digits(math.max(0, now - since)) .. ' ' .. process or nil
  end

  function holders.setEnd(owner, mode, millis)
    redis.call('ZADD', shares, digits(mode == 'is' and -millis or millis), owner)
  end

  function holders.add(owner, mode, token, now, process, ttl)
    if mode == 'x' then
      writeHolder(lock, owner, mode, token, now, process)
      return redis.call('PEXPIRE', lock, ttl)
    end
    if redis.call('EXISTS', lock) == 0 then redis.call('DEL', shares) end
    holders.setEnd(owner, mode, math.floor(now / 1000) + ttl)
    writeHolder(lock, owner, mode, token, now, process)
    redis.call('PEXPIRE', shares, keepFor(lock, ttl))
  end

  -- The expiry is written first, because Redis then lets the script finish even at its memory limit.
  local function prolong(owner, mode, ttl)
    local lockTtl = keepFor(lock, ttl)
    if mode == 'x' then return end
    redis.call('PEXPIRE', shares, lockTtl)
    -- Without their scores, the holders count as exclusive until the last has left.
    local ends = redis.call('ZSCORE', shares, owner)
    if ends then holders.setEnd(owner, mode, math.max(math.abs(ends), math.floor(micros() / 1000) + ttl)) end
  end

  -- Brings an owner's field, whose value is `held`, up to date. Answers with the token that it had.
  -- A late copy of an earlier request may carry a stronger mode than the stored one, and must not bring that back.
  function holders.amend(owner, held, mode, token, ttl)
    local was, stored, rest = string.match(held, '^(%a+) (%d+)(.*)')
    if was ~= 'x' and mode ~= 'is' then mode = was end
    if was == 'x' and mode ~= 'x' then
      local left = redis.call('PTTL', lock)
      redis.call('DEL', shares)
      holders.setEnd(owner, mode, math.ceil(micros() / 1000) + left)
    end
    prolong(owner, mode, ttl)
    local highest = tonumber(token) > tonumber(stored) and token or stored
    if mode ~= was or highest ~= stored then redis.call('HSET', lock, owner, mode .. ' ' .. highest .. rest) end
    return stored
  end

  function holders.endWithLast()
    local top = redis.call('ZRANGE', shares, '-1', '-1', 'WITHSCORES')[2]
    if not top then return end
    local ends = digits(math.max(tonumber(top), -redis.call('ZRANGE', shares, '0', '0', 'WITHSCORES')[2]))
    redis.call('PEXPIREAT', lock, ends)
    redis.call('PEXPIREAT', shares, ends)
  end

  -- Removes an owner's score, and ends the lock with the holders that are left. `hadField` says that the caller has just
  -- removed the owner's field. Answers whether the owner shared the lock.
  function holders.unshare(owner, hadField)
    if redis.call('ZREM', shares, owner) == 0 or not hadField then return false end
    dropExpired(micros())
    holders.endWithLast()
    return true
  end

  function holders.remove(owner)
    holders.unshare(owner, onField('HDEL', lock, owner) == 1)
  end

  -- An owner's field. A permit that has lost its score is no longer counted, so it is removed and must be asked for anew.
  function holders.find(owner)
    local held = redis.call('HGET', lock, owner)
    if not held or not holders.permitsIn(string.match(held, '^%a+')) or redis.call('ZSCORE', shares, owner) then return held end
    redis.call('HDEL', lock, owner)
    return false
  end

  function holders.raiseCounter(lastToken)
    if tonumber(lastToken) > (tonumber(redis.call('GET', counter)) or 0) then drawToken(counter, tonumber(lastToken), 0) end
  end

  return holders
end

-- The queue of a lock. The sorted set `ranks` orders the waiting owners, and the hash `entries` has for each
-- '<mode> <service> <deadline in microseconds> <request number> <spare tokens> <process>'.
-- The service says how the waiter is served when its turn comes:
--   hand-over  It is offered the lock, and may be so together with other readers ahead of it.
--   fair       It is offered the lock, strictly in order.
--   vote       It is offered the lock without a token, which under Redlock the masters must agree on.
--   wake       It is only told to ask, because it competes with Redisson or takes the key through Redisson.
-- The service may go on with '/<longest offer in ms>' and '/<group>'. A waiter lives until its own deadline, or its
-- group's if that is later. Each group is a member '+<group>' of `ranks`, behind all the owners. Its id ends in its mode.
-- A waiter for a permit has the mode 'x', and its real one after '=' at the end of its service. The previous release's
-- scripts, which would not count, then offer it the lock only when that is free. Its confirmation makes that a permit.
local function queueOf(holders, lock, counter, ranks, entries)
  -- How long a client has to answer an offer or a roll call, in milliseconds.
  local ANSWER_TIME = 2000
  -- A group's score is this plus its deadline in milliseconds.
  local GROUPS = 5e15
  -- A script holds up the whole server, so it serves and drops only so many. The next request goes on with the rest.
  local MOST_SERVED, MOST_DROPPED = 100, 1000
  -- An entry that keeps a turn for plain Redisson, whose waiters stand in no queue.
  local REDISSON = 'redisson'
  local queue, dropped, moved = {}, 0, false

  local function tell(word, owner, rest)
    local client = string.match(owner, ':(.*):')
    if not client then return end
    -- Where pub/sub is forbidden, the waiter finds out when it next asks.
    redis.pcall('PUBLISH', string.match(ranks, '^[^\255]*') .. 'inbox:' .. client, word .. ' ' .. owner .. ' ' .. rest)
  end

  local function keepQueueFor(millis)
    redis.call('PEXPIRE', entries, keepFor(ranks, digits(millis + 1000)))
  end

  function queue.remove(owner)
    redis.call('ZREM', ranks, owner)
    redis.call('HDEL', entries, owner)
  end

  local function write(waiter, service, deadline)
    local mode = waiter.mode
    if holders.permitsIn(mode) then mode, service = 'x', service .. '=' .. mode end
    local entry = {mode, service, digits(deadline), waiter.number, waiter.spare, waiter.process}
    redis.call('HSET', entries, waiter.owner, table.concat(entry, ' '))
  end

  -- Takes a place, or keeps it. Answers whether the place is new. With a group, renewGroup must follow to set the expiry.
  local function add(request, now, rank)
    local service, longestOffer = request.service, math.min(ANSWER_TIME, tonumber(request.lease))
    local group = string.match(request.groupLease or '', '%S+')
    if group or longestOffer < ANSWER_TIME then service = service .. '/' .. digits(longestOffer) end
    write(request, group and service .. '/' .. group or service, now + 1000 * ANSWER_TIME)
    local isNew = redis.call('ZADD', ranks, 'NX', digits(rank), request.owner) == 1
    if not group then keepQueueFor(ANSWER_TIME) end
    return isNew
  end

  -- Takes '<group> <ms>' or an empty text. It also clears away a few groups that have lapsed, so that a queue which never
  -- empties does not grow.
  function queue.renewGroup(groupLease, now)
    local group, ttl = string.match(groupLease or '', '(%S+) (%d+)')
    if not group or redis.call('EXISTS', entries) == 0 then return end
    local score = GROUPS + math.floor(now / 1000)
    local lapsed = redis.call('ZRANGE', ranks, digits(GROUPS), digits(score), 'BYSCORE', 'LIMIT', '0', '3')
    if lapsed[1] then redis.call('ZREM', ranks, unpack(lapsed)) end
    redis.call('ZADD', ranks, 'GT', digits(score + ttl), '+' .. group)
    keepQueueFor(math.max(ANSWER_TIME, tonumber(ttl)))
  end

  -- Cuts long group leases to two seconds, and tells those groups to ask. Dead groups then lapse together, so any number
  -- of them delay the living only once. If the queue has `moved`, that is done for all the groups, once in a script.
  -- Otherwise it is done only for those that the holders keep out. Their requests call no roll, so no two groups keep
  -- waking each other.
  local function callRoll(now, standsStill)
    if moved then return end
    moved = not standsStill
    local score = digits(GROUPS + math.floor(now / 1000) + ANSWER_TIME)
    local resting = redis.call('ZRANGE', ranks, '(' .. score, '+inf', 'BYSCORE')
    -- If all are dead, the queue goes at once, however long it is.
    if moved and resting[1] then
      for _, key in ipairs({ranks, entries}) do redis.call('PEXPIRE', key, digits(ANSWER_TIME + 1000)) end
    end
    for _, member in ipairs(resting) do
      if moved or holders.blockFor(string.match(member, '%a+$'), now) then
        redis.call('ZADD', ranks, score, member)
        tell('wake', string.sub(member, 2), '0')
      end
    end
  end

  -- An owner's entry, with the milliseconds for which it `lives`, and those that are `left` for its turn.
  local function read(owner, now)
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

  -- The live waiter at this index. Only deadlines say who lives, since PUBLISH counts no subscriber on another node.
  local function waiterAt(index, now)
    local at = index == 0 and '0' or digits(index)
    while dropped < MOST_DROPPED do
      local owner = redis.call('ZRANGE', ranks, at, at)[1]
      if not owner then return nil end
      if string.sub(owner, 1, 1) == '+' then
        if index == 0 then redis.call('DEL', ranks, entries) end
        return nil
      end
      local waiter = read(owner, now)
      if waiter.left > 0 then return waiter end
      queue.remove(owner)
      dropped = dropped + 1
      -- Its client may only have been slow, and then takes a new place.
      if waiter.number then tell('wake', owner, waiter.number) end
    end
    -- This stands for the waiters that are yet to be looked at, so that nobody overtakes them.
    return {owner = '', mode = 'x', service = 'wake', lives = 1, left = 1, number = '0'}
  end

  -- An offer is the lock itself, for a short time. The waiter confirms it by extending it, or by asking again.
  local function serve(waiter, now)
    if waiter.service == 'wake' then
      -- From now on only its own request keeps its place, or its group could keep a waiter that is gone at the head for ever.
      if waiter.inGroup then write(waiter, 'wake', now + 1000 * waiter.left) end
      return tell('wake', waiter.owner, waiter.number)
    end
    local token = waiter.service == 'vote' and '0' or drawToken(counter, now, waiter.spare)
    holders.add(waiter.owner, waiter.mode, token, now, waiter.process, digits(waiter.left))
    queue.remove(waiter.owner)
    tell('granted', waiter.owner, waiter.number .. ' ' .. token)
  end

  -- Once one reader is served, so are the readers further back. They pass writers, but no fair waiter.
  local function serveOtherReaders(now, asker)
    local index = 1
    for _ = 1, MOST_SERVED do
      local waiter = waiterAt(index, now)
      if not waiter or waiter.service ~= 'hand-over' then return end
      if waiter.owner == asker or holders.blockFor(waiter.mode, now) then index = index + 1 else serve(waiter, now) end
    end
  end

  -- Serves the waiters in order, up to `asker` or the first that the holders keep out.
  -- Answers with the waiter at which it has stopped, or nil if it has emptied the queue.
  function queue.serveNext(now, asker)
    local servedReader = false
    for served = 0, MOST_SERVED do
      local waiter = waiterAt(0, now)
      if not waiter or waiter.owner == asker then return waiter end
      if served == MOST_SERVED then
        -- Its request serves the next hundred.
        tell('wake', waiter.owner, waiter.number)
        return waiter
      end
      -- Without an asker the holders have changed, and with them the time at which the lock ends.
      if not asker then callRoll(now) end
      if holders.blockFor(waiter.mode, now) then
        if servedReader and waiter.service == 'hand-over' then serveOtherReaders(now, asker) end
        return waiter
      end
      callRoll(now)
      serve(waiter, now)
      if waiter.mode == 'x' or waiter.service == 'wake' then return waiter end
      servedReader = not holders.permitsIn(waiter.mode)
    end
  end

  -- Makes the waiters stand back for some milliseconds. The first is woken, and learns by asking when that time ends.
  function queue.keepTurnForRedisson(millis, now)
    queue.remove(REDISSON)
    local first = waiterAt(0, now)
    if first then tell('wake', first.owner, first.number) end
    write({owner = REDISSON, mode = 'x', number = '0', spare = '0', process = REDISSON}, 'wake', now + 1000 * millis)
    redis.call('ZADD', ranks, '0', REDISSON)
    redis.call('PEXPIRE', entries, keepFor(ranks, millis))
  end

  function queue.length()
    local others = #redis.call('ZRANGE', ranks, digits(GROUPS), '+inf', 'BYSCORE')
    return redis.call('ZCARD', ranks) - others - (redis.call('ZSCORE', ranks, REDISSON) and 1 or 0)
  end

  -- Serves those who came before a request. Answers for how many milliseconds they keep it out, or false.
  -- A fair request overtakes no waiter, and neither does one for a permit, which may be the last. Any other yields only
  -- to a first waiter that it conflicts with.
  local function yieldFor(request, isNew, now)
    local first = queue.serveNext(now, request.owner)
    if first and first.owner == REDISSON and request.intent == 'try' then
      queue.remove(REDISSON)
      first = queue.serveNext(now, request.owner)
    end
    local yieldsToAll = request.precedence == 'fair' or holders.permitsIn(request.mode)
    if first and first.owner ~= request.owner and (yieldsToAll or holders.conflicts(request.mode, first.mode)) then
      -- A new request looks again when the roll call is over. After that it waits for as long as the first waiter and the
      -- holders may last, or two crowds would keep each other asking.
      local heldFor = not isNew and not moved and holders.blockFor(first.mode, now)
      return heldFor and math.min(first.lives, heldFor < 0 and math.huge or heldFor) or first.left
    end
    return holders.blockFor(request.mode, now)
  end

  -- The number of permits that the first waiter for one has asked for, or nil.
  local function awaitedPermits(now)
    for index = 0, MOST_SERVED do
      local waiter = waiterAt(index, now)
      local permits = waiter and holders.permitsIn(waiter.mode)
      if permits or not waiter then return permits end
    end
  end

  -- The milliseconds for which a request must wait, or false. It has its place in the queue only if it must.
  -- `left` is how long the holders keep it out.
  local function waitFor(request, left, now, rank)
    -- Nobody waits for most shared locks, and then a place in the queue would be given up at once.
    if not left and request.intent ~= 'stand-by' and redis.call('EXISTS', ranks) == 0 then return false end
    local isNew = request.intent == 'try' or add(request, now, request.precedence == 'ahead' and 0 or rank)
    queue.renewGroup(request.groupLease, now)
    if left then return left end
    left = (request.precedence ~= 'ahead' and yieldFor(request, isNew, now)) or (request.intent == 'stand-by' and 0)
    callRoll(now, left ~= false)
    if not left then queue.remove(request.owner) end
    return left
  end

  -- Decides a request for the lock, whose arguments acquire.lua describes. A token is at least `floor`.
  -- Its answers are that script's too. The line that names a holder is a second result.
  function queue.decide(arguments, tombstone, now, floor, rank)
    local owner, lease, spare, process, intent, number, groupLease, kind, externalField = unpack(arguments, 2, 10)
    local mode, precedence, service = string.match(kind or 'x usual hand-over', '(%a+) (%a+) (%S+)')
    local request = {owner = owner, lease = lease, spare = spare, process = process, intent = intent, number = number,
      mode = mode, precedence = precedence, service = service, groupLease = groupLease}
    if externalField and externalField ~= '' then redis.call('HDEL', lock, externalField) end
    -- A queue expires without a message. The client then hears here that its other members have lost their places.
    local known = string.match(groupLease or '', '^(%S+) %d+ known$')
    if known and not redis.call('ZSCORE', ranks, '+' .. known) then tell('wake', known, '1') end

    local held, token = holders.find(owner), nil
    if held then
      -- This is a repeat of the request, or confirms an offer.
      token = holders.amend(owner, held, mode, '0', lease)
      if token == '0' then
        token = drawToken(counter, floor, spare)
        writeHolder(lock, owner, mode, token, now, process)
      end
      queue.renewGroup(groupLease, now)
    else
      if redis.call('EXISTS', tombstone) == 1 then return 'busy -1' end
      local left, heldMode = holders.blockFor(mode, now)
      local permits = holders.permitsIn(mode)
      local inUse = permits and (holders.permitsIn(heldMode) or awaitedPermits(now))
      if inUse and inUse ~= permits then return 'permits ' .. digits(inUse) end
      left = waitFor(request, left, now, rank)
      if left then return 'busy ' .. digits(left), holders.nameOne(now) end
      token = drawToken(counter, floor, spare)
      holders.add(owner, mode, token, now, process, lease)
    end
    -- Readers behind this one may be able to enter too. A vote proves no such thing, since it may be in a minority.
    if mode ~= 'x' and service ~= 'vote' and redis.call('EXISTS', ranks) == 1 then queue.serveNext(now) end
    return 'granted ' .. token
  end

  -- Releases one owner ahead of the same client's next request. Answers 'held' or 'gone'.
  -- An owner that goes back to stand by keeps its rank, so it makes way for nobody who is behind it.
  function queue.releaseBeforeRequest(owner, intent, now)
    local held = onField('HDEL', lock, owner) == 1
    if not held then queue.remove(owner) end
    if holders.unshare(owner, held) and intent ~= 'stand-by' then queue.serveNext(now) end
    return held and 'held' or 'gone'
  end

  return queue
end
