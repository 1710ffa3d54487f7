return take()
