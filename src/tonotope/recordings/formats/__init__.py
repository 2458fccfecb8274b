"""Turns files of every format, and data in memory, into tables of named columns.

Nothing here knows about spikes, and nothing in a file is ever run or unpickled.
"""
