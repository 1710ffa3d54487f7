-- What every request for the lock says. Only a request that is not plain has the last three.
local tombstone, marker = KEYS[6], KEYS[7]
local owner, lease, spare, holder, intent, number, kind, gateField, ballot = unpack(ARGV, 2, 10)
