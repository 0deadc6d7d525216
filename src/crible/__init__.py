"""Crible answers one question: can I trust this code?"""
