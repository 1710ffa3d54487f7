-- A plain request comes this far only if the lock is held or awaited.
return take(kind ~= 'x' or gateField ~= '')
