"""MusicListenBench, by AMAAI Lab: does a model hear what differs between two pieces of music?"""
