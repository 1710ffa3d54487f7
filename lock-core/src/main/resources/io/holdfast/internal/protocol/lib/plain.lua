-- Decides the usual request that meets a holder: one for a plain lock, from a client with no other waiter for it, when the
-- lock has one exclusive holder. It does what queue.decide would, for half the work, and answers nil in any other case.
local function decidePlain(keys, arguments, service, now, floor, rank)
  local lock, counter, ranks, entries, shares, tombstone = unpack(keys, 1, 6)
  local owner, lease, spare, process, intent, number, groupLease = unpack(arguments, 2, 8)
  if (groupLease or '') ~= '' or redis.call('EXISTS', shares, tombstone) > 0 then return nil end
  local holder, held, another = unpack(redis.call('HGETALL', lock), 1, 3)
  if not holder or another then return nil end

  if holder ~= owner then
    local left = redis.call('PTTL', lock)
    if intent ~= 'try' then
      local request = {owner = owner, lease = lease, spare = spare, process = process, number = number, mode = 'x', service = service}
      addWaiter(ranks, entries, request, nil, now, rank)
    end
    return 'busy ' .. digits(left), nameHolder(now, holder, held)
  end

  -- This is a repeat of the request, or confirms an offer.
  local token = string.match(held, '^x (%d+)')
  if not token then return nil end
  keepFor(lock, lease)
  if token == '0' then
    token = drawToken(counter, floor, spare)
    writeHolder(lock, owner, 'x', token, now, process)
  end
  return 'granted ' .. token
end
