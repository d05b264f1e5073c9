-- Takes the snapshot from its last owner, and drops what that owner had queued but not committed.
redis.call('HSET', snapshot, 'version', following)
local stored = redis.call('HMGET', snapshot, 'origin', 'position', 'unapplied')
local unapplied = tonumber(stored[3] or 0)
if unapplied == 0 then redis.call('UNLINK', queue) end
return { stored[1] or '', stored[2] or '', unapplied }
