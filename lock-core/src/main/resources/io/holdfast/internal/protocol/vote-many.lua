-- The simple case of vote.lua, for several plain locks at once. It has the keys and answers of acquire-many.lua, and the marker
-- as its last key. Each owner is followed by its ballot, and the last argument is '<run id> <uptime in seconds>'.
--#include redlock
local marker, lease, spare, process = KEYS[#KEYS], ARGV[2], tonumber(ARGV[3]), ARGV[4]
local maxLease = tonumber(string.match(ARGV[6], '%d+ %d+ (%d+)'))
local run, uptime, tooYoungFor, certificate = eligibility(marker, ARGV[#ARGV], maxLease)
local mayVote = tooYoungFor == 0 or certificate
local now = micros()
local clock = digits(now)
local answers = {}

local function take(lock, counter, owner, ballot)
  local floor = tokenFloor(tonumber(string.match(ballot, '%d+')), now, uptime, maxLease)
  local drawn, token = pcall(drawToken, counter, floor, spare)
  if not drawn then return false end
  redis.call('HSET', lock, owner, 'x ' .. token .. ' ' .. clock .. ' ' .. process)
  redis.call('PEXPIRE', lock, lease)
  return 'granted ' .. token .. ' ' .. clock .. ' ' .. run
end

for index = 1, (#KEYS - 1) / 4 do
  local lock, counter, ranks, tombstone = unpack(KEYS, 4 * index - 3, 4 * index)
  local free = mayVote and redis.call('EXISTS', lock, tombstone, ranks) == 0
  answers[index] = free and take(lock, counter, ARGV[3 + 2 * index], ARGV[4 + 2 * index]) or false
end
if tooYoungFor == 0 then markInUse(marker) end
return answers
