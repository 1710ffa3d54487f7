-- The order in which a lock's waiters are served. It builds on waiters.lua and holders.lua.
local function queueOf(holders, lock, counter, ranks, entries)
  -- A script holds up the whole server, so it serves and drops only so many. The next request goes on with the rest.
  local MOST_SERVED, MOST_DROPPED = 100, 1000
  -- An entry that keeps a turn for plain Redisson, whose waiters stand in no queue.
  local REDISSON = 'redisson'
  local queue, dropped, moved = {}, 0, false

  -- A queue expires without a message. The client then hears here that its other members have lost their places.
  -- This must come before every renewal of a group, which would put the group back and so hide the loss.
  function queue.reportLostGroup(groupLease)
    local known = string.match(groupLease or '', '^(%S+) %d+ known$')
    if known and not redis.call('ZSCORE', ranks, '+' .. known) then tell(ranks, 'wake', known, '1') end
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
    keepQueueFor(ranks, entries, math.max(ANSWER_TIME, tonumber(ttl)))
  end

  -- Cuts long group leases to two seconds, and tells those groups to ask. Dead groups then lapse together, so any number
  -- of them delay the living only once. If the queue has `moved`, that is done for all the groups, once in a script.
  -- Otherwise it is done only for those that the holders keep out. Their requests call no roll, so no two groups keep
  -- waking each other.
  local function callRoll(now, standsStill)
    if moved then return end
    moved = not standsStill
    local score = rollCallScore(now)
    local resting = redis.call('ZRANGE', ranks, '(' .. score, '+inf', 'BYSCORE')
    -- If all are dead, the queue goes at once, however long it is.
    if moved and resting[1] then
      for _, key in ipairs({ranks, entries}) do redis.call('PEXPIRE', key, digits(ANSWER_TIME + 1000)) end
    end
    for _, member in ipairs(resting) do
      if moved or holders.blockFor(string.match(member, '%a+$'), now) then
        redis.call('ZADD', ranks, score, member)
        tell(ranks, 'wake', string.sub(member, 2), '0')
      end
    end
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
      local waiter = readWaiter(ranks, entries, owner, now)
      if waiter.left > 0 then return waiter end
      removeWaiter(ranks, entries, owner)
      dropped = dropped + 1
      -- Its client may only have been slow, and then takes a new place.
      if waiter.number then tell(ranks, 'wake', owner, waiter.number) end
    end
    -- This stands for the waiters that are yet to be looked at, so that nobody overtakes them.
    return {owner = '', mode = 'x', service = 'wake', lives = 1, left = 1, number = '0'}
  end

  -- An offer is the lock itself, for a short time. The waiter confirms it by extending it, or by asking again.
  local function serve(waiter, now)
    if waiter.service == 'wake' then
      -- From now on only its own request keeps its place, or its group could keep a waiter that is gone at the head for ever.
      if waiter.inGroup then writeWaiter(entries, waiter, 'wake', now + 1000 * waiter.left) end
      return tell(ranks, 'wake', waiter.owner, waiter.number)
    end
    local token = waiter.service == 'vote' and '0' or drawToken(counter, now, waiter.spare)
    holders.add(waiter.owner, waiter.mode, token, now, waiter.process, digits(waiter.left))
    removeWaiter(ranks, entries, waiter.owner)
    tell(ranks, 'granted', waiter.owner, waiter.number .. ' ' .. token)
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
        tell(ranks, 'wake', waiter.owner, waiter.number)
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
    removeWaiter(ranks, entries, REDISSON)
    local first = waiterAt(0, now)
    if first then tell(ranks, 'wake', first.owner, first.number) end
    writeWaiter(entries, {owner = REDISSON, mode = 'x', number = '0', spare = '0', process = REDISSON}, 'wake', now + 1000 * millis)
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
      removeWaiter(ranks, entries, REDISSON)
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
    local group = string.match(request.groupLease or '', '%S+')
    local isNew = request.intent == 'try'
      or addWaiter(ranks, entries, request, group, now, request.precedence == 'ahead' and 0 or rank)
    queue.renewGroup(request.groupLease, now)
    if left then return left end
    left = (request.precedence ~= 'ahead' and yieldFor(request, isNew, now)) or (request.intent == 'stand-by' and 0)
    callRoll(now, left ~= false)
    if not left then removeWaiter(ranks, entries, request.owner) end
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
    queue.reportLostGroup(groupLease)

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
      if left then return 'busy ' .. digits(left), nameHolder(now, holders.pickOne(now)) end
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
    if not held then removeWaiter(ranks, entries, owner) end
    if holders.unshare(owner, held) and intent ~= 'stand-by' then queue.serveNext(now) end
    return held and 'held' or 'gone'
  end

  return queue
end
