-- Begins an extension, and ends the renewal of an exclusive holder, which is given the lock's key alone.
local owner, lease, token, mode, lastToken, topUpAs, maxLease = unpack(ARGV, 2, 8)
local held = onLock('HGET', owner)
if not KEYS[2] then
  if not held then return 'gone' end
  local stored, rest = string.match(held, '^x (%d+)(.*)')
  if not stored then return 'weakened' end
  outlast('x', lease)
  if token ~= stored and tonumber(token) > tonumber(stored) then redis.call('HSET', lock, owner, 'x ' .. token .. rest) end
  return 'held ' .. stored
end
