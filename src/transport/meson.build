subdir('ofi')
subdir('shm')
