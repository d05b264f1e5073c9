-- Deletes some logs after a reset, and returns the cursor to go on from.
if version ~= expected then return lost() end
local found = redis.call('SCAN', ARGV[3], 'MATCH', logs .. '*', 'COUNT', 2000)
for _, key in ipairs(found[2]) do redis.call('UNLINK', key) end
return found[1]
