"""Audio and video as plain, blocking functions. A file that cannot be used raises `ToolError`.

container   probe, duration
audio       Audio, read_audio, write_audio
video       sample_frames, write_video, rewrite_video
sound       shift_pitch, reduce_noise, characteristics
times       the Seconds argument
"""
