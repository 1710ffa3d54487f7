-- Stores the certificate of a new Redlock set if it lists this master's run, and else marks the master as 'in-use'.
-- With an empty certificate it only reads. Safe to repeat.
-- Answers '<run id> <seconds until old enough> <certificate that lists this run, or in-use, or ->'.
--#include redlock
local marker = KEYS[1]
local maxLease, given, server = unpack(ARGV, 2, 4)
local run, _, tooYoungFor = eligibility(marker, server, maxLease)

local function listsThisRun(text)
  return text and string.find(text, run, 1, true)
end

if tooYoungFor > 0 and listsThisRun(given) and not listsThisRun(redis.call('GET', marker)) then
  redis.call('SET', marker, given)
elseif given ~= '' then
  markInUse(marker)
end
local mark = redis.call('GET', marker)
return run .. ' ' .. tooYoungFor .. ' ' .. (listsThisRun(mark) and mark or mark and 'in-use' or '-')
